package io.headwater.opcua;

import io.headwater.core.config.ConfigException;
import io.headwater.core.source.ConnectorConfig;
import io.headwater.core.source.SourceConfig;
import io.headwater.core.source.SourceType;
import io.headwater.opcua.config.OpcUaSettingsReader;
import java.util.ArrayList;
import java.util.List;

/** The entries of {@code sources} that have {@code type: opcua}. */
public final class OpcUaSourceType implements SourceType {
  static final String TYPE = "opcua";

  private record Sources(List<ConnectorConfig> connectors) implements SourceConfig {}

  @Override
  public String entryType() {
    return TYPE;
  }

  @Override
  public SourceConfig read(Input input) throws ConfigException {
    List<ConnectorConfig> sources = new ArrayList<>();
    for (SourceEntry entry : input.sources()) {
      sources.add(new OpcUaSourceConfig(OpcUaSettingsReader.read(entry, input.gatewayId())));
    }
    return new Sources(List.copyOf(sources));
  }
}

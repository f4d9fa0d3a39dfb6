package io.headwater.kafka;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.source.Listener;
import io.headwater.core.source.ListenerConfig;
import io.headwater.core.source.SourceConfig;
import io.headwater.core.source.SourceContext;
import io.headwater.core.source.SourceType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code protocol: kafka}. Its listeners share one record of the idempotent producers. */
public final class KafkaSourceType implements SourceType {
  private static final String ADVERTISED_ADDRESS = "advertised_address";

  @Override
  public ListenerKind listenerKind() {
    return new ListenerKind(Protocol.KAFKA, 9092, List.of(ADVERTISED_ADDRESS));
  }

  @Override
  public SourceConfig read(Input input) throws ConfigException {
    List<Port> ports = new ArrayList<>();
    for (ListenerEntry entry : input.listeners()) {
      Address advertised = entry.section().find(ADVERTISED_ADDRESS, ValueParsers::address);
      ports.add(new Port(entry.config(), advertised));
    }
    return new KafkaConfig(ports);
  }

  private record Port(ListenerConfig config, @Nullable Address advertised) {}

  private record KafkaConfig(List<Port> ports) implements SourceConfig {
    @Override
    public List<Listener> createListeners(SourceContext context) throws IOException {
      List<Listener> listeners = new ArrayList<>();
      if (!ports.isEmpty()) {
        ProducerSequences producers = ProducerSequences.load(context.ingest());
        for (Port port : ports) {
          listeners.add(
              context.listener(port.config(), new KafkaProtocol(producers, port.advertised())));
        }
      }
      return listeners;
    }

    @Override
    public Map<String, Object> fixedSettings() {
      return Map.of("listeners", ports);
    }
  }
}

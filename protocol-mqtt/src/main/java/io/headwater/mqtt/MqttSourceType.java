package io.headwater.mqtt;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.model.Protocol;
import io.headwater.core.source.ConnectorConfig;
import io.headwater.core.source.Listener;
import io.headwater.core.source.ListenerConfig;
import io.headwater.core.source.SourceConfig;
import io.headwater.core.source.SourceContext;
import io.headwater.core.source.SourceType;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import io.headwater.mqtt.bridge.BridgesReader;
import io.headwater.mqtt.connection.BrokerPort;
import io.headwater.mqtt.connection.MqttListener;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.mqtt.sparkplug.SparkplugHost;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code protocol: mqtt}, {@code bridges}, and the {@code sparkplug} host that both announce. */
public final class MqttSourceType implements SourceType {
  @Override
  public List<String> topLevelKeys() {
    return List.of("bridges", "sparkplug");
  }

  @Override
  public List<String> limitKeys() {
    return List.of("mqtt_retained", "mqtt_sessions", "mqtt_offline_sessions");
  }

  @Override
  public ListenerKind listenerKind() {
    return new ListenerKind(Protocol.MQTT, 1883, List.of("websocket"));
  }

  @Override
  public SourceConfig read(Input input) throws ConfigException {
    List<Port> ports = new ArrayList<>();
    for (ListenerEntry entry : input.listeners()) {
      boolean websocket = entry.section().get("websocket", ValueParsers::bool, false);
      ports.add(new Port(entry.config(), websocket));
    }
    return new MqttConfig(
        ports,
        brokerLimits(input.root().section("limits")),
        List.copyOf(BridgesReader.read(input.root(), input.gatewayId())),
        sparkplug(input.root().section("sparkplug")));
  }

  private static BrokerLimits brokerLimits(Section limits) throws ConfigException {
    BrokerLimits defaults = BrokerLimits.DEFAULTS;
    Function<String, Long> size = ValueParsers.size(64L * Sizes.KB, Sizes.GB);
    return new BrokerLimits(
        limits.get("mqtt_retained", size, defaults.retainedBytes()),
        limits.get("mqtt_sessions", size, defaults.sessionBytes()),
        limits.get("mqtt_offline_sessions", size, defaults.offlineSessionBytes()));
  }

  private static SparkplugHost.@Nullable Settings sparkplug(Section section)
      throws ConfigException {
    if (section.allow("host_id", "version").keys().isEmpty()) {
      return null;
    }
    return new SparkplugHost.Settings(
        section.require("host_id", MqttSourceType::hostId),
        section.get("version", MqttSourceType::sparkplugVersion, SparkplugHost.Version.V3_0));
  }

  private static String hostId(String text) {
    if (!text.matches("[^/+#]{1,256}") || !Text.printable(text).equals(text)) {
      throw new IllegalArgumentException(
          "write the id alone, as the nodes have it: up to 256 characters, with no / + or #");
    }
    return text;
  }

  private static SparkplugHost.Version sparkplugVersion(String text) {
    return switch (text) {
      case "3", "3.0", "3.0.0" -> SparkplugHost.Version.V3_0;
      case "2.2" -> SparkplugHost.Version.V2_2;
      default -> throw new IllegalArgumentException("write 3.0 or 2.2");
    };
  }

  private record Port(ListenerConfig config, boolean websocket) {}

  private record MqttConfig(
      List<Port> ports,
      BrokerLimits limits,
      List<ConnectorConfig> connectors,
      SparkplugHost.@Nullable Settings sparkplug)
      implements SourceConfig {
    /** Makes a single listener, since one broker serves all the ports. */
    @Override
    public List<Listener> createListeners(SourceContext context) throws IOException {
      if (sparkplug != null) {
        SparkplugHost host = new SparkplugHost(sparkplug, context.ingest(), context.clock());
        context.share(SparkplugHost.class, host);
      }
      if (ports.isEmpty()) {
        return List.of();
      }
      List<BrokerPort> opened = new ArrayList<>();
      for (Port port : ports) {
        opened.add(new BrokerPort(context.port(port.config()), port.websocket()));
      }
      return List.of(
          new MqttListener(context.ingest(), opened, limits, context.shared(SparkplugHost.class)));
    }

    @Override
    public Map<String, Object> fixedSettings() {
      return Map.of(
          "listeners", ports, "limits", limits, "sparkplug", Optional.ofNullable(sparkplug));
    }
  }
}

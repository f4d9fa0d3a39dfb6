package io.headwater.mqtt.bridge;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ForeignSyntax;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.model.Address;
import io.headwater.core.text.Text;
import io.headwater.mqtt.bridge.BridgeSettings.Login;
import io.headwater.mqtt.bridge.BridgeSettings.TlsFiles;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code bridges}. */
public final class BridgesReader {
  private static final Pattern URL =
      Pattern.compile("(?i)(mqtt|tcp|mqtts|ssl|tls|tcps)://(\\[[0-9a-f:.]+]|[\\w.-]+)(:\\d+)?/?");
  private static final Pattern NAME = Pattern.compile("[\\w.@-]{1,128}");

  static final Duration DEFAULT_KEEP_ALIVE = Duration.ofSeconds(30);
  static final int DEFAULT_MAX_IN_FLIGHT = 1024;
  private static final int MAX_TWO_BYTES = 65_535;
  private static final int MAX_TEXT_CHARS = 16_000;

  private record Broker(Address address, boolean tls) {}

  private BridgesReader() {}

  public static List<BridgeSettings> read(Section root, String gatewayId) throws ConfigException {
    Section all = root.section("bridges");
    List<BridgeSettings> bridges = new ArrayList<>();
    for (String name : all.keys()) {
      if (!NAME.matcher(name).matches()) {
        throw all.error(name, "a bridge's name has 1 to 128 letters, digits, _ . @ or -");
      }
      BridgeSettings bridge = bridge(name, all.section(name), gatewayId);
      for (BridgeSettings other : bridges) {
        if (other.broker().equals(bridge.broker()) && other.clientId().equals(bridge.clientId())) {
          String clash = name + " has the broker and client_id of " + other.name();
          throw all.error(name, clash + "; give each its own client_id");
        }
      }
      bridges.add(bridge);
    }
    return List.copyOf(bridges);
  }

  private static BridgeSettings bridge(String name, Section section, String gatewayId)
      throws ConfigException {
    section.allow(
        "url",
        "topics",
        "tables",
        "username",
        "password",
        "password_file",
        "plaintext_secrets",
        "tls",
        "version",
        "client_id",
        "keep_alive",
        "max_in_flight",
        "publish");
    Broker broker = section.require("url", BridgesReader::broker);
    return new BridgeSettings(
        name,
        broker.address(),
        tls(section, broker),
        login(section, broker),
        section.get("version", BridgesReader::version, MqttVersion.MQTT_5),
        section.get("client_id", BridgesReader::mqttText, "headwater-" + gatewayId + "-" + name),
        filters(section),
        tables(section),
        section.get("keep_alive", BridgesReader::keepAlive, DEFAULT_KEEP_ALIVE),
        section.get("max_in_flight", ValueParsers.integer(1, MAX_TWO_BYTES), DEFAULT_MAX_IN_FLIGHT),
        section.get("publish", ValueParsers::bool, true));
  }

  private static Broker broker(String text) {
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw new IllegalArgumentException(
          "write mqtt://HOST:1883, or mqtts://HOST:8883 for TLS, with no user, password or path");
    }
    boolean tls = !url.group(1).matches("(?i)mqtt|tcp");
    String port = Objects.requireNonNullElse(url.group(3), tls ? ":8883" : ":1883");
    return new Broker(ValueParsers.address(url.group(2) + port), tls);
  }

  private static @Nullable TlsFiles tls(Section section, Broker broker) throws ConfigException {
    if (!broker.tls()) {
      if (section.has("tls")) {
        throw section.error("tls", "tls needs a url that starts with mqtts://");
      }
      return null;
    }
    Section tls = section.section("tls").allow("ca", "cert", "key");
    if (tls.has("cert") != tls.has("key")) {
      throw section.error("tls", "a client certificate needs both cert and key");
    }
    return new TlsFiles(tls.findPath("ca"), tls.findPath("cert"), tls.findPath("key"));
  }

  private static @Nullable Login login(Section section, Broker broker) throws ConfigException {
    boolean plaintext = section.get("plaintext_secrets", ValueParsers::bool, false);
    if (!section.has("password") && !section.has("password_file")) {
      String username = section.find("username", BridgesReader::mqttText);
      return username == null ? null : new Login(username, null);
    }
    if (!broker.tls() && !broker.address().isLoopback() && !plaintext) {
      throw section.error(
          "url",
          "the password would cross the network unencrypted; use mqtts://, or write"
              + " `plaintext_secrets: true`");
    }
    String password = section.secret("password");
    if (password.length() > MAX_TEXT_CHARS) {
      throw section.error("password", "a password has at most 16,000 characters");
    }
    return new Login(section.require("username", BridgesReader::mqttText), password);
  }

  private static List<SubscriptionFilter> filters(Section section) throws ConfigException {
    List<SubscriptionFilter> filters =
        section.values("topics", ForeignSyntax.IN_TOPIC, SubscriptionFilter::new);
    if (filters.isEmpty()) {
      throw section.error("topics", "a bridge needs topics, such as [\"plant/#\"], in quotes");
    }
    for (int i = 0; i < filters.size(); i++) {
      for (int j = 0; j < filters.size(); j++) {
        if (i != j && filters.get(i).covers(filters.get(j))) {
          String both = filters.get(i).quoted() + " includes " + filters.get(j).quoted();
          throw section.error(
              "topics", both + ", so a broker may send its messages twice; keep one");
        }
      }
    }
    return List.copyOf(filters);
  }

  private static List<String> tables(Section section) throws ConfigException {
    List<String> tables = section.values("tables", ValueParsers::tablePattern);
    if (tables.isEmpty() && section.has("tables")) {
      throw section.error("tables", "tables is empty; list some, or remove the line to allow all");
    }
    return tables.isEmpty() ? List.of("*") : List.copyOf(tables);
  }

  private static MqttVersion version(String text) {
    return switch (text) {
      case "5", "5.0" -> MqttVersion.MQTT_5;
      case "3.1.1" -> MqttVersion.MQTT_3_1_1;
      default -> throw new IllegalArgumentException("write 5 or 3.1.1");
    };
  }

  private static Duration keepAlive(String text) {
    Duration time = ValueParsers.duration(1000).apply(text);
    if (time.toSeconds() > MAX_TWO_BYTES) {
      throw new IllegalArgumentException("it must be from 1s to 18h");
    }
    return Duration.ofSeconds(time.toSeconds());
  }

  private static String mqttText(String text) {
    if (text.length() > MAX_TEXT_CHARS || !Text.printable(text).equals(text)) {
      throw new IllegalArgumentException("write at most 16,000 printable characters");
    }
    return text;
  }
}

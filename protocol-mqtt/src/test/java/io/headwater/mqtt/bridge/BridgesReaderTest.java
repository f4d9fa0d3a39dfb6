package io.headwater.mqtt.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ConfigFile;
import io.headwater.core.model.Address;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BridgesReaderTest {
  @TempDir Path directory;

  @Test
  void needsOnlyAUrlAndTopics() throws Exception {
    assertThat(read("plant: {url: 'mqtt://broker', topics: 'plant/#'}"))
        .containsExactly(
            new BridgeSettings(
                "plant",
                new Address("broker", 1883),
                null,
                null,
                MqttVersion.MQTT_5,
                "headwater-gw-plant",
                List.of(new SubscriptionFilter("plant/#")),
                List.of("*"),
                Duration.ofSeconds(30),
                1024,
                true));
    assertThat(read("")).isEmpty();
  }

  @Test
  void readsEveryKeyAndKeepsThePasswordOutOfText() throws Exception {
    Files.writeString(directory.resolve("secret"), "\uFEFFsesame\r\n");
    List<BridgeSettings> bridges =
        read(
            "a: {url: 'SSL://[::1]/', topics: [$share/g/a/+, b], tables: [main.iot.*], username: u,"
                + " password_file: secret, tls: {ca: ca.pem, cert: c.pem, key: k.pem}, version:"
                + " 3.1.1, client_id: me, keep_alive: 1m, max_in_flight: 5, publish: false}");
    assertThat(bridges)
        .containsExactly(
            new BridgeSettings(
                "a",
                new Address("::1", 8883),
                new BridgeSettings.TlsFiles(
                    directory.resolve("ca.pem"),
                    directory.resolve("c.pem"),
                    directory.resolve("k.pem")),
                new BridgeSettings.Login("u", "sesame"),
                MqttVersion.MQTT_3_1_1,
                "me",
                List.of(new SubscriptionFilter("$share/g/a/+"), new SubscriptionFilter("b")),
                List.of("main.iot.*"),
                Duration.ofMinutes(1),
                5,
                false));
    assertThat(bridges.toString()).doesNotContain("sesame");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"'mqtt://localhost'", "'mqtts://b'", "'mqtt://b', plaintext_secrets: true"})
  void takesAPasswordWhereItIsSafeOrAllowed(String url) throws Exception {
    assertThat(read("a: {topics: t, username: u, password: p, url: " + url + "}")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          url: 'mqtt://b', topics: t, username: u, password: sesame | cross the network unencrypted
          url: 'mqtts://b', topics: t, password: sesame | needs the key username
          url: 'mqtt://u:sesame@b', topics: t | with no user, password or path
          url: 'b:1883', topics: t | write mqtt://HOST:1883
          url: 'mqtt://b:99999', topics: t | at most 65535
          url: 'mqtt://b' | needs topics
          url: 'mqtt://b', topics: 'a/#/b' | # the rest
          url: 'mqtt://b', topics: '$share/a' | $share/GROUP/FILTER
          url: 'mqtt://b', topics: ['a/+', '$share/g/a/#'] | twice
          url: 'mqtt://b', topics: t, tables: [] | tables is empty
          url: 'mqtt://b', topics: t, tables: readings | can match no table
          url: 'mqtt://b', topics: t, tls: {ca: x} | starts with mqtts://
          url: 'mqtts://b', topics: t, tls: {cert: x} | both cert and key
          url: 'mqtt://b', topics: t, version: 4 | write 5 or 3.1.1
          url: 'mqtt://b', topics: t, keep_alive: 20h | 1s to 18h
          url: 'mqtt://b', topics: t, client_id: headwater-gw-z}, z: {url: 'mqtt://b', topics: u | its own client_id
          """)
  void namesTheMistakeAndItsLine(String keys, String message) {
    assertThatThrownBy(() -> read("a: {" + keys + "}"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("headwater.yaml:1")
        .hasMessageContaining(message)
        .hasMessageNotContaining("sesame");
  }

  private List<BridgeSettings> read(String bridges) throws IOException, ConfigException {
    Path path =
        Files.writeString(directory.resolve("headwater.yaml"), "bridges: {" + bridges + "}");
    ConfigFile file = new ConfigFile(path, Map.of());
    return BridgesReader.read(file.root(), "gw");
  }
}

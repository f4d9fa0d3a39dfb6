package io.headwater.mqtt.connection;

import static io.headwater.core.testing.TestGateway.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Mosquitto;
import io.headwater.core.testing.TestClients;
import io.headwater.core.watch.Omission;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.BrokerSetup;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.headwater.mqtt.testing.RawClient;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A real Mosquitto that forwards to the gateway with its own bridge. */
@Tag("slow")
class BridgingMosquittoTest {
  private final BrokerSetup setup = new BrokerSetup();
  private BrokerFixture broker;
  @TempDir Path directory;

  @BeforeEach
  void start() throws IOException {
    setup.add("plain", List.of("*"), List.of(), List.of());
    broker = setup.start(directory, BrokerSetup.OPEN);
  }

  @AfterEach
  void stop() throws IOException {
    broker.close();
  }

  @ParameterizedTest
  @CsvSource({
    "mqttv311,'',out",
    "mqttv31,plain,both",
    "mqttv311,pump,out",
    "mqttv50,pump,both",
    "mqttv50,plain,out"
  })
  void forwardsItsMessagesWhileItsNotificationsAreIgnored(
      String version, String client, String direction) throws IOException {
    String login =
        client.isEmpty()
            ? ""
            : "remote_username %s\nremote_password %s"
                .formatted(client, TestClients.secretOf(client));
    try (Mosquitto mosquitto = bridge(version, "raw/# " + direction, login)) {
      mosquitto.awaitLog("SUBACK from");
      publish(device(mosquitto), "raw/pump/1", "1", 0);
      eventually().until(() -> broker.stored().size() == 1);
      assertThat(broker.omitted(Omission.IGNORED)).isOne();
    }

    // Its will.
    eventually().until(() -> broker.omitted(Omission.IGNORED) == 2);
    assertThat(broker.store().counts().accepted()).isOne();
    if (direction.equals("out")) {
      assertThat(broker.refusals()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mqttv31", "mqttv311", "mqttv50"})
  void bothWaysNothingComesBackAndRetainIsKept(String version) throws IOException {
    RawClient here = broker.connect(4, "here");
    try (Mosquitto mosquitto = bridge(version, "# both", "")) {
      mosquitto.awaitLog("SUBACK from");
      RawClient there = device(mosquitto);
      publish(there, "raw/up", "up", RawClient.RETAIN);
      eventually().until(() -> broker.stored().size() == 1);
      publish(here, "raw/down", "down", RawClient.RETAIN);
      mosquitto.awaitLog("Sending PUBACK to local.site");

      there.subscribe("raw/down", 0);
      assertThat(there.receive()).isEqualTo("down");
      publish(there, "raw/last", "last", 0);
      eventually().until(() -> broker.stored().size() == 3);
      assertThat(mosquitto.log()).containsOnlyOnce("Received PUBLISH from local.site");
    }

    try (Mosquitto next = bridge(version, "# both", "")) {
      next.awaitLog("'raw/down'");
      publish(here, "raw/end", "end", 0);
      next.awaitLog("'raw/end'");
      assertThat(next.log()).as("its own retained message").doesNotContain("'raw/up'");
    }
    assertThat(broker.stored()).hasSize(4);
  }

  private Mosquitto bridge(String version, String topic, String more) throws IOException {
    return new Mosquitto(
        Files.createTempDirectory(directory, "mosquitto"),
        "log_type all",
        """
        connection x
        address 127.0.0.1:%d
        remote_clientid site
        bridge_protocol_version %s
        topic %s 1
        %s\
        """
            .formatted(broker.port(), version, topic, more));
  }

  private RawClient device(Mosquitto mosquitto) throws IOException {
    RawClient device = broker.open(new Socket("127.0.0.1", mosquitto.port()), 4);
    device.connect(new ConnectBuilder(4, "device"));
    return device;
  }

  private static void publish(RawClient client, String topic, String payload, int flags)
      throws IOException {
    client.send(client.message(topic, 1, 1, payload, flags, new PacketWriter()));
    client.expectAck(1, 1);
  }
}

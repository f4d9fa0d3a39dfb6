package io.headwater.mqtt.hivemq;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.FreePorts;
import io.headwater.core.testing.Mosquitto;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.watch.DeviceSummary;
import io.headwater.mqtt.hivemq.SloppyPackets.Case;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.BrokerSetup;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.RawClient;
import io.headwater.mqtt.testing.WebSocketClient;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the gateway to a real Mosquitto: it takes every sender that Mosquitto takes. */
@Tag("slow")
class SloppySendersTest {
  private static final int LAST_ID = 999;
  private static final Case PLAIN = plain();

  private static BrokerFixture broker;
  private static Mosquitto mosquitto;
  private static int mosquittoWebSocket;

  private interface Dialer {
    Socket open() throws IOException;
  }

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    broker =
        new BrokerSetup()
            .start(directory, BrokerSetup.OPEN, new BrokerSetup.Port(null, true, true));
    mosquittoWebSocket = FreePorts.next();
    mosquitto =
        new Mosquitto(
            directory,
            "listener %d 127.0.0.1\nprotocol websockets\nsocket_domain ipv4"
                .formatted(mosquittoWebSocket));
  }

  @AfterAll
  static void stop() throws IOException {
    broker.close();
    if (mosquitto != null) {
      mosquitto.close();
    }
  }

  static List<Case> senders() {
    return SloppyPackets.all();
  }

  static Stream<Arguments> webSockets() {
    String upgrade = WebSocketClient.UPGRADE;
    int binary = WebSocketClient.BINARY;
    return Stream.of(
        Arguments.of(upgrade, 0x81, true),
        Arguments.of(upgrade, binary, false),
        Arguments.of(upgrade, binary | 0x40, true),
        Arguments.of(upgrade.replace("Protocol: mqtt", "Protocol: mqttv3.1"), binary, true),
        Arguments.of(upgrade.replace("Protocol: mqtt", "Protocol: chat, mqtt"), binary, true),
        Arguments.of(upgrade.replace("Sec-WebSocket-Protocol: mqtt\r\n", ""), binary, true),
        Arguments.of(upgrade.replace("Sec-WebSocket-Version: 13\r\n", ""), binary, true),
        Arguments.of(upgrade.replace("Version: 13", "Version: 8"), binary, true),
        Arguments.of(upgrade.replace("Host: 127.0.0.1\r\n", ""), binary, true),
        Arguments.of(upgrade.replace("Connection: Upgrade\r\n", ""), binary, true),
        Arguments.of(upgrade.replace("n: Upgrade", "n: keep-alive, upgrade"), binary, true),
        Arguments.of(upgrade.replace(": websocket", ": WebSocket"), binary, true),
        Arguments.of(upgrade.replace("HTTP/1.1", "HTTP/1.0"), binary, true),
        Arguments.of(upgrade.replace("\r\n", "\n"), binary, true),
        Arguments.of(upgrade.replace("AAAAAAAAAAAAAAAAAAAAAA==", "x"), binary, true));
  }

  @Test
  void mosquittoTakesAPlainSenderOnBothListeners() throws IOException {
    assertThat(takes(() -> new Socket("127.0.0.1", mosquitto.port()), PLAIN, false)).isTrue();
    assertThat(takes(() -> new WebSocketClient(mosquittoWebSocket), PLAIN, false)).isTrue();
  }

  @ParameterizedTest
  @MethodSource("senders")
  void takesWhatMosquittoTakesAndListsTheRestOnceWithItsCause(Case sender) throws IOException {
    if (sender.listing() != null) {
      assertThat(takes(() -> new Socket("127.0.0.1", mosquitto.port()), sender, false))
          .as("Mosquitto takes it")
          .isFalse();
    }
    check(() -> new Socket("127.0.0.1", broker.port(0)), sender, false);
    check(() -> new Socket("127.0.0.1", broker.port(0)), sender, true);
    check(() -> new WebSocketClient(broker.port(1)), sender, true);
  }

  @ParameterizedTest
  @MethodSource("webSockets")
  void takesTheWebSocketsThatMosquittoTakes(String upgrade, int firstByte, boolean masked)
      throws IOException {
    long before = refused();
    if (!takes(
        () -> new WebSocketClient(broker.port(1), upgrade, firstByte, masked), PLAIN, true)) {
      Dialer reference = () -> new WebSocketClient(mosquittoWebSocket, upgrade, firstByte, masked);
      assertThat(takes(reference, PLAIN, true)).as("Mosquitto takes it").isFalse();
      TestGateway.eventually().until(() -> refused() == before + 1);
    }
  }

  private static void check(Dialer dialer, Case sender, boolean pipelined) throws IOException {
    long refusedBefore = refused();
    long storedBefore = broker.store().counts().accepted() - broker.store().counts().deadLetters();
    String listing = sender.listing();

    assertThat(takes(dialer, sender, pipelined))
        .as("taken, after %s", broker.refusals())
        .isEqualTo(listing == null);
    assertThat(refused() - refusedBefore).as("refusals").isEqualTo(listing == null ? 0 : 1);
    if (listing != null) {
      assertThat(broker.refusals()).anyMatch(line -> line.matches(listing + ".*"));
    } else {
      assertThat(broker.store().counts().accepted() - broker.store().counts().deadLetters())
          .isEqualTo(storedBefore + sender.stored() + 1);
    }
  }

  /** Whether a message that follows the sender's packets is acknowledged. */
  private static boolean takes(Dialer dialer, Case sender, boolean pipelined) throws IOException {
    try (RawClient client = new RawClient(dialer.open(), sender.version())) {
      byte[] last = client.message(SloppyPackets.TOPIC, 1, LAST_ID, "1");
      if (pipelined) {
        client.send(sender.connect(), sender.rest(), last);
      } else {
        client.send(sender.connect());
        client.read();
        client.send(sender.rest(), last);
      }
      RawClient.Packet answer;
      do {
        answer = client.read();
      } while (answer.header() != RawClient.PUBACK || answer.id() != LAST_ID);
      client.disconnect();
      return true;
    } catch (EOFException | SocketException closed) {
      return false;
    }
  }

  private static long refused() {
    return broker.ingest().devices().all().stream().mapToLong(DeviceSummary::refused).sum();
  }

  private static Case plain() {
    return new Case("plain", 4, new ConnectBuilder(4, "plain").bytes(), new byte[0], 0, null);
  }
}

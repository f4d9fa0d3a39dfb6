package io.headwater.mqtt.connection;

import static io.headwater.core.testing.TestGateway.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.limits.Limits;
import io.headwater.core.testing.Certificates;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.text.Sizes;
import io.headwater.core.watch.DeviceSummary;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.BrokerSetup;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.headwater.mqtt.testing.RawClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Senders that never get a whole packet through are listed too. Each has an address of its own. */
class UnfinishedSendersTest {
  private static final int PLAIN = 0;
  private static final int TLS = 1;
  private static final int WEBSOCKET = 2;
  private static final byte[] CONNECT = new ConnectBuilder(4, "a").bytes();
  private static final byte[] HALF_A_PUBLISH = {0x30, 20, 0, 1, 'a'};
  private static final byte[] HALF_A_HELLO = {22, 3, 3, 0, 100};
  private static final byte[] HALF_A_REQUEST = "GET / HTTP/1.1\r\n".getBytes(UTF_8);

  private final BrokerSetup setup = new BrokerSetup();
  private final List<RawClient> senders = new ArrayList<>();
  @TempDir Path directory;

  @Test
  void listsEachWithItsStageAndNoProbeThatSentNothing() throws Exception {
    Certificates certificates = new Certificates(directory);
    try (BrokerFixture broker =
        setup.start(
            directory,
            limits(100, Duration.ofSeconds(2)),
            BrokerLimits.DEFAULTS,
            BrokerSetup.OPEN,
            new BrokerSetup.Port(certificates.server(false), true, false),
            new BrokerSetup.Port(null, true, true))) {
      send(broker, PLAIN, 2, Arrays.copyOf(CONNECT, 9));
      send(broker, TLS, 3, HALF_A_HELLO);
      send(broker, TLS, 4, HALF_A_HELLO).shutdownOutput();
      send(broker, WEBSOCKET, 5, HALF_A_REQUEST);
      send(broker, WEBSOCKET, 6, HALF_A_REQUEST).shutdownOutput();
      send(broker, WEBSOCKET, 7, CONNECT);
      send(broker, WEBSOCKET, 8, HALF_A_HELLO);
      send(broker, PLAIN, 9, HALF_A_HELLO);
      send(broker, PLAIN, 1, new ConnectBuilder(4, "cut").bytes(), HALF_A_PUBLISH).shutdownOutput();
      send(broker, PLAIN, 1, new ConnectBuilder(4, "quiet").keepAlive(1).bytes(), HALF_A_PUBLISH);
      send(broker, PLAIN, 1, new ConnectBuilder(4, "slow").bytes(), HALF_A_PUBLISH);
      send(broker, PLAIN, 1, new ConnectBuilder(4, "off").keepAlive(1).bytes());
      for (int listener : List.of(PLAIN, TLS, WEBSOCKET)) {
        send(broker, listener, 1);
        send(broker, listener, 1).shutdownOutput();
      }
      for (RawClient sender : senders) {
        sender.skipToEnd();
      }

      assertThat(String.join("\n", broker.refusals()))
          .matches(
              """
              127.0.0.2: the CONNECT was not finished within limits.connect_timeout
              127.0.0.3: the TLS handshake was not finished within limits.connect_timeout
              127.0.0.4: the sender closed the connection during the TLS handshake
              127.0.0.5: the WebSocket upgrade was not finished within limits.connect_timeout
              127.0.0.6: .*no whole upgrade.*
              127.0.0.7: this listener needs WebSocket, and the sender used none
              127.0.0.8: this WebSocket listener has no TLS, and the sender used TLS
              127.0.0.9: this listener has no TLS, and the sender used TLS
              cut: the connection ended in the middle of a packet; .*
              quiet: a packet was begun, and then nothing arrived for 1.5 times the keep-alive; .*
              slow: a packet was begun and not finished in time; .*\
              """);
      assertThat(broker.ingest().devices().all())
          .extracting(DeviceSummary::refused)
          .containsOnly(1L);
    }
  }

  @Test
  void listsASenderPastTheConnectionLimitAndOneWithADamagedTlsRecord() throws Exception {
    Certificates certificates = new Certificates(directory);
    BrokerSetup.Port tls = new BrokerSetup.Port(certificates.server(false), true, false);
    try (BrokerFixture broker =
            setup.start(directory, limits(1, TestGateway.TIMEOUT), BrokerLimits.DEFAULTS, tls);
        Socket beneath = new Socket("127.0.0.1", broker.port())) {
      Socket secure =
          certificates
              .client(null)
              .getSocketFactory()
              .createSocket(beneath, "127.0.0.1", broker.port(), true);
      broker.open(secure, 4).connect(new ConnectBuilder(4, "noisy"));

      send(broker, 0, 2);
      senders.get(0).expectEnd();
      beneath
          .getOutputStream()
          .write(new PacketWriter().u8(23).u16(0x0303).text("x".repeat(40)).bytes());

      eventually().until(() -> broker.refusals().size() == 2);
      assertThat(broker.refusals().get(0)).startsWith("127.0.0.2: ").contains("limits.connections");
      assertThat(broker.refusals().get(1)).isEqualTo("noisy: a TLS record is damaged");
    }
  }

  private Socket send(BrokerFixture broker, int listener, int host, byte[]... bytes)
      throws IOException {
    Socket socket =
        new Socket("127.0.0.1", broker.port(listener), InetAddress.getByName("127.0.0." + host), 0);
    RawClient sender = broker.open(socket, 4);
    senders.add(sender);
    sender.send(bytes);
    return socket;
  }

  private static Limits limits(int connections, Duration timeout) {
    return new Limits(Sizes.MB, Sizes.MB, 16, Sizes.MB, connections, timeout, connections, timeout);
  }
}

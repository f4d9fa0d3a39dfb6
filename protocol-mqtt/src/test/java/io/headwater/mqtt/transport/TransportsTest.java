package io.headwater.mqtt.transport;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hivemq.client.mqtt.MqttWebSocketConfig;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import io.headwater.core.limits.Limits;
import io.headwater.core.net.Tls;
import io.headwater.core.testing.Certificates;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.BrokerSetup;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.headwater.mqtt.testing.RawClient;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS, mutual TLS and WebSocket. */
@Tag("slow")
class TransportsTest {
  private static Certificates certificates;
  private static Tls serverOnly;
  private static Tls mutual;

  private final BrokerSetup setup = new BrokerSetup();
  @TempDir Path directory;

  @BeforeAll
  static void issue(@TempDir Path directory) throws IOException {
    certificates = new Certificates(directory);
    serverOnly = certificates.server(false);
    mutual = certificates.server(true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ssl", "ws", "wss"})
  void pahoSendsAndHearsMessagesOfEveryFrameSize(String scheme) throws Exception {
    boolean secure = !scheme.equals("ws");
    MqttConnectOptions options = new MqttConnectOptions();
    options.setUserName("pump");
    options.setPassword(TestClients.secretOf("pump").toCharArray());
    if (secure) {
      options.setSocketFactory(certificates.client(null).getSocketFactory());
    }
    List<Integer> sizes = List.of(1, 1000, 300_000);
    List<Integer> heard = new CopyOnWriteArrayList<>();
    try (BrokerFixture broker =
            setup.start(directory, guarded(secure ? serverOnly : null, scheme.startsWith("ws")));
        MqttClient paho =
            new MqttClient(
                scheme + "://127.0.0.1:" + broker.port(), "a", new MemoryPersistence())) {
      paho.connect(options);
      paho.subscribe("raw/pump/#", 1, (topic, message) -> heard.add(message.getPayload().length));
      for (int size : sizes) {
        paho.publish("raw/pump/1", new byte[size], 1, false);
      }
      eventually().untilAsserted(() -> assertThat(heard).isEqualTo(sizes));
      paho.disconnect();
      assertThat(broker.stored()).hasSize(3);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aClientWrittenForZerobusWorks(boolean websocket) throws Exception {
    try (BrokerFixture broker = setup.start(directory, guarded(serverOnly, websocket))) {
      Mqtt5BlockingClient client =
          Mqtt5Client.builder()
              .identifier("a")
              .serverHost("127.0.0.1")
              .serverPort(broker.port())
              .sslConfig()
              .trustManagerFactory(mutual.trust())
              .applySslConfig()
              .webSocketConfig(websocket ? MqttWebSocketConfig.builder().build() : null)
              .buildBlocking();
      client
          .connectWith()
          .userProperties()
          .add("Authorization", "Bearer " + setup.testClients.tokenOf("pump"))
          .add("x-databricks-zerobus-table-name", TABLE)
          .applyUserProperties()
          .send();
      client
          .publishWith()
          .topic(TABLE)
          .qos(MqttQos.AT_LEAST_ONCE)
          .payload("{}".getBytes(UTF_8))
          .send();
      client.disconnect();

      assertThat(broker.stored()).containsExactly("{}");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "1"})
  void mosquittoPubSignsInWithItsCertificate(String qos) throws Exception {
    Needs.program("mosquitto_pub");
    Certificates.Pair pump = certificates.issue("pump");
    try (BrokerFixture broker = setup.start(directory, guarded(mutual, false))) {
      Process sender =
          new ProcessBuilder(
                  "mosquitto_pub",
                  "-h",
                  "127.0.0.1",
                  "-p",
                  Integer.toString(broker.port()),
                  "--cafile",
                  certificates.ca().toString(),
                  "--cert",
                  pump.cert().toString(),
                  "--key",
                  pump.key().toString(),
                  "-q",
                  qos,
                  "-t",
                  TABLE,
                  "-m",
                  "{}")
              .start();

      assertThat(sender.waitFor()).isZero();
      eventually().until(() -> broker.stored().size() == 1);
      assertThat(broker.store().records(TABLE).get(0).envelope().sender().device())
          .isEqualTo("pump");
    }
  }

  @Test
  void mutualTlsRefusesNoCertificateAnUnknownNameAndPlainText() throws Exception {
    try (BrokerFixture broker = setup.start(directory, guarded(mutual, false))) {
      RawClient bare = broker.open(socket(broker, null), 5);
      assertThatThrownBy(() -> bare.connect(new ConnectBuilder(5, "a").as("pump")))
          .isInstanceOf(SSLException.class)
          .hasMessageContaining("certificate");
      eventually()
          .untilAsserted(
              () ->
                  assertThat(broker.refusals())
                      .singleElement()
                      .asString()
                      .contains("TLS handshake failed"));

      broker.sendConnect(0, new ConnectBuilder(5, "a").as("pump"));
      eventually()
          .untilAsserted(
              () ->
                  assertThat(broker.refusals())
                      .containsExactly(
                          "127.0.0.1: this listener needs TLS, and the sender used none"));

      RawClient unknown = broker.open(socket(broker, certificates.issue("unknown")), 5);
      unknown.send(
          new ConnectBuilder(5, "a").bytes(), unknown.message("raw/a", 0, 0, "x".repeat(Sizes.MB)));
      unknown.expectRefusal(0x87);
    }
  }

  @Test
  void newConnectionsGetARenewedCertificateAndOldOnesGoOn() throws Exception {
    Tls tls = certificates.server(false);
    try (BrokerFixture broker = setup.start(directory, guarded(tls, false))) {
      SSLSocket first = socket(broker, null);
      RawClient old = broker.open(first, 5);
      old.connect(new ConnectBuilder(5, "a").as("pump"));
      Certificate before = first.getSession().getPeerCertificates()[0];
      certificates.issue("server");
      tls.refresh();

      try (SSLSocket second = socket(broker, null)) {
        assertThat(second.getSession().getPeerCertificates()[0]).isNotEqualTo(before);
      }
      old.expectNothing();
    }
  }

  @Test
  void halfAHandshakeAndHalfARecordBothTimeOut() throws Exception {
    Limits limits =
        new Limits(
            Sizes.MB, Sizes.MB, 16, Sizes.MB, 10, Duration.ofSeconds(1), 10, Duration.ofSeconds(3));
    byte[] halfARecord =
        new PacketWriter().u8(23).u16(0x0303).u16(2000).raw(new byte[1000]).bytes();
    try (BrokerFixture broker =
            setup.start(directory, limits, BrokerLimits.DEFAULTS, guarded(serverOnly, false));
        Socket beneath = new Socket("127.0.0.1", broker.port())) {
      RawClient client =
          broker.open(
              certificates
                  .client(null)
                  .getSocketFactory()
                  .createSocket(beneath, "127.0.0.1", broker.port(), true),
              5);
      client.connect(new ConnectBuilder(5, "a").as("pump"));
      RawClient stalled = broker.open(5);
      stalled.send(new PacketWriter().u8(22).u16(0x0303).u16(200).bytes());
      beneath.getOutputStream().write(halfARecord);

      client.expectDisconnect(0x80);
      stalled.expectEnd();
    }
  }

  @Test
  void largeMessagesOverTlsTakeTurnsInASmallBudget() throws Exception {
    Limits limits =
        TestLimits.of(Sizes.MB, Sizes.MB, 16, 256 * Sizes.KB, 10, Duration.ofSeconds(60));
    ExecutorService senders = Executors.newCachedThreadPool();
    try (BrokerFixture broker =
        setup.start(directory, limits, BrokerLimits.DEFAULTS, guarded(serverOnly, false))) {
      List<Callable<Integer>> work = new ArrayList<>();
      for (int n = 0; n < 8; n++) {
        RawClient client = broker.open(socket(broker, null), 5);
        client.connect(new ConnectBuilder(5, "id" + n).as("pump"));
        work.add(
            () -> {
              client.publish("raw/pump/1", 1, 1, "x".repeat(Sizes.MB));
              return client.expect(RawClient.PUBACK).id();
            });
      }
      broker.store().gate().hold();
      List<Future<Integer>> acks = work.stream().map(senders::submit).toList();
      eventually()
          .during(Duration.ofMillis(300))
          .until(
              () -> broker.ingest().budget().usedBytes(),
              used -> used > Sizes.MB && used < 3 * Sizes.MB);
      broker.store().gate().release();

      for (Future<Integer> ack : acks) {
        assertThat(ack.get()).isEqualTo(1);
      }
    } finally {
      senders.shutdownNow();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "true,127.0.0.1:80,,101",
    "true,gateway.test,,101",
    "true,127.0.0.1:80,http://127.0.0.1:80,101",
    "true,[::1]:80,http://[::1]:80,101",
    "true,127.0.0.1:80,https://page.test,403",
    "true,localhost:80,http://localhost:3000,403",
    "true,127.0.0.1:80,null,403",
    "true,rebound.test:80,http://rebound.test:80,403",
    "false,gateway.test,https://page.test,101"
  })
  void anAnonymousWebSocketRefusesPagesFromElsewhere(
      boolean anonymous, String host, @Nullable String origin, String status) throws IOException {
    try (BrokerFixture broker =
            setup.start(directory, new BrokerSetup.Port(null, anonymous, true));
        Socket socket = new Socket("127.0.0.1", broker.port())) {
      socket.getOutputStream().write(upgrade(host, origin));

      assertThat(socket.getInputStream().readNBytes(12))
          .asString(UTF_8)
          .isEqualTo("HTTP/1.1 " + status);
    }
  }

  /** Netty's own list of cipher suites has neither of these. */
  @ParameterizedTest
  @ValueSource(strings = {"_WITH_AES_128_CBC_SHA256", "_CHACHA20_POLY1305_SHA256"})
  void aDeviceWithOneUncommonCipherConnects(String cipher) throws Exception {
    try (BrokerFixture broker = setup.start(directory, guarded(serverOnly, false));
        SSLSocket socket = socket(broker, null)) {
      socket.setEnabledCipherSuites(
          Stream.of(socket.getEnabledCipherSuites())
              .filter(suite -> suite.endsWith(cipher))
              .toArray(String[]::new));

      broker.open(socket, 4).connect(new ConnectBuilder(4, "a").as("pump"));

      assertThat(socket.getSession().getCipherSuite()).endsWith(cipher);
    }
  }

  @Test
  void aWebSocketAnswersPingsAndRefusesAHugeFrame() throws IOException {
    try (BrokerFixture broker = setup.start(directory, guarded(null, true));
        Socket socket = new Socket("127.0.0.1", broker.port())) {
      socket
          .getOutputStream()
          .write(
              new PacketWriter()
                  .raw(upgrade("127.0.0.1", null))
                  .u16(0x8981)
                  .u32(0)
                  .u8('p')
                  .u16(0x82FF)
                  .u32(0)
                  .u32(Integer.MAX_VALUE)
                  .u32(0)
                  .bytes());

      assertThat(socket.getInputStream().readAllBytes())
          .endsWith(0x8A, 1, 'p', 0x88, 2, 0x03, 0xE8);
      assertThat(broker.refusals())
          .singleElement()
          .asString()
          .contains("a WebSocket frame may have");
    }
  }

  private static byte[] upgrade(String host, @Nullable String origin) {
    return ("GET /mqtt HTTP/1.1\r\nHost: "
            + host
            + (origin == null ? "" : "\r\nOrigin: " + origin)
            + "\r\n"
            + "Connection: Upgrade\r\n"
            + "Upgrade: websocket\r\n"
            + "Sec-WebSocket-Version: 13\r\n"
            + "Sec-WebSocket-Protocol: mqtt\r\n"
            + "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n")
        .getBytes(UTF_8);
  }

  private static BrokerSetup.Port guarded(@Nullable Tls tls, boolean websocket) {
    return new BrokerSetup.Port(tls, false, websocket);
  }

  private static SSLSocket socket(BrokerFixture broker, Certificates.@Nullable Pair identity)
      throws IOException, GeneralSecurityException {
    return (SSLSocket)
        certificates.client(identity).getSocketFactory().createSocket("127.0.0.1", broker.port());
  }
}

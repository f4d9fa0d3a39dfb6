package io.headwater.mqtt.connection;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.headwater.core.testing.Needs;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.headwater.mqtt.testing.RawClient;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class RealClientsTest {
  private static final List<String> READINGS =
      IntStream.range(0, 200).mapToObj(n -> "{\"n\":" + n + ",\"s\":\"Grüße 🌡\"}").toList();

  private BrokerFixture broker;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    broker = new BrokerFixture(directory);
  }

  @AfterEach
  void stop() throws IOException {
    broker.close();
  }

  @ParameterizedTest
  @CsvSource({"mqttv311,0", "mqttv311,1", "mqttv311,2", "mqttv5,0", "mqttv5,1", "mqttv5,2"})
  void mosquittoPubDeliversEveryLineOnceAndInOrder(String version, String qos) throws Exception {
    Needs.program("mosquitto_pub");
    Process sender =
        new ProcessBuilder(
                "mosquitto_pub",
                "-h",
                "127.0.0.1",
                "-p",
                Integer.toString(broker.port()),
                "-V",
                version,
                "-q",
                qos,
                "-t",
                TABLE,
                "-l")
            .redirectErrorStream(true)
            .start();
    try {
      try (OutputStream lines = sender.getOutputStream()) {
        lines.write((String.join("\n", READINGS) + "\n").getBytes(UTF_8));
      }
      assertThat(sender.waitFor()).isZero();
    } finally {
      sender.destroyForcibly();
    }

    eventually().untilAsserted(() -> assertThat(broker.stored()).isEqualTo(READINGS));
  }

  @ParameterizedTest
  @EnumSource(MqttQos.class)
  void hiveMqClientPublishesManyAtOnceAndHearsThemBack(MqttQos qos) throws Exception {
    Mqtt5BlockingClient client =
        Mqtt5Client.builder().serverHost("127.0.0.1").serverPort(broker.port()).buildBlocking();
    client.connect();
    try (Mqtt5BlockingClient.Mqtt5Publishes incoming =
        client.publishes(MqttGlobalPublishFilter.ALL)) {
      client.subscribeWith().topicFilter("$share/workers/#").qos(qos).send();
      CompletableFuture.allOf(
              READINGS.stream()
                  .map(
                      reading ->
                          Mqtt5Publish.builder()
                              .topic(TABLE)
                              .qos(qos)
                              .payload(reading.getBytes(UTF_8))
                              .build())
                  .map(client.toAsync()::publish)
                  .toArray(CompletableFuture<?>[]::new))
          .join();

      for (String reading : READINGS) {
        assertThat(incoming.receive().getPayloadAsBytes()).asString(UTF_8).isEqualTo(reading);
      }
      client.unsubscribeWith().topicFilter("$share/workers/#").send();
    } finally {
      client.disconnect();
    }
    assertThat(broker.stored()).isEqualTo(READINGS);
  }

  @Test
  void pahoGetsRetainedMessagesAndWhatItMissedWhileOffline() throws Exception {
    RawClient device = broker.connect(4, "pump-7");
    device.send(
        device.message("raw/state", 1, 1, "retained", RawClient.RETAIN, new PacketWriter()));
    device.expectAck(1, 1);
    MqttConnectOptions persistent = new MqttConnectOptions();
    persistent.setCleanSession(false);
    List<String> heard = new CopyOnWriteArrayList<>();
    try (MqttClient paho =
        new MqttClient("tcp://127.0.0.1:" + broker.port(), "dashboard", new MemoryPersistence())) {
      paho.connect(persistent);
      paho.subscribe(
          "raw/#", 2, (topic, message) -> heard.add(new String(message.getPayload(), UTF_8)));
      paho.publish("raw/own", "own".getBytes(UTF_8), 2, false);
      eventually().untilAsserted(() -> assertThat(heard).containsExactly("retained", "own"));
      paho.disconnect();
    }
    device.publish("raw/state", 1, 2, "missed");
    device.expectAck(1, 2);

    RawClient returned = broker.connect(new ConnectBuilder(4, "dashboard").persistent());
    assertThat(returned.sessionPresent()).isTrue();
    assertThat(returned.receive()).isEqualTo("missed");
    assertThat(broker.stored()).hasSize(3);
  }
}

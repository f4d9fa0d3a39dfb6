package io.headwater.system.counts;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserProperties;
import com.hivemq.client.mqtt.mqtt5.datatypes.Mqtt5UserPropertiesBuilder;
import io.headwater.core.model.Protocol;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Real clients that send any bytes to any source. A payload has one char for each byte. */
final class PayloadSenders implements AutoCloseable {
  private final Map<Protocol, Integer> ports;
  private final Map<Integer, Mqtt5AsyncClient> mqtt = new HashMap<>();
  private final KafkaProducer<byte[], byte[]> kafka;

  PayloadSenders(Map<Protocol, Integer> ports) {
    this.ports = ports;
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", "127.0.0.1:" + ports.get(Protocol.KAFKA),
            "linger.ms", 0,
            "retry.backoff.ms", 1);
    kafka = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Completes with the answer, whatever it is. {@code headers} has names and values in turn. */
  CompletableFuture<?> mqtt(String topic, String payload, String... headers) {
    return mqtt(ports.get(Protocol.MQTT), topic, payload, headers);
  }

  CompletableFuture<?> mqtt(int port, String topic, String payload, String... headers) {
    Mqtt5UserPropertiesBuilder properties = Mqtt5UserProperties.builder();
    for (int i = 0; i < headers.length; i += 2) {
      properties = properties.add(headers[i], headers[i + 1]);
    }
    return mqtt.computeIfAbsent(port, PayloadSenders::connect)
        .publishWith()
        .topic(topic)
        .qos(MqttQos.AT_LEAST_ONCE)
        .userProperties(properties.build())
        .payload(payload.getBytes(ISO_8859_1))
        .send()
        .handle((stored, refused) -> 0);
  }

  CompletableFuture<?> kafka(String topic, String payload, String... headers) {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(topic, payload.getBytes(ISO_8859_1));
    for (int i = 0; i < headers.length; i += 2) {
      record.headers().add(headers[i], headers[i + 1].getBytes(UTF_8));
    }
    CompletableFuture<Void> answered = new CompletableFuture<>();
    kafka.send(record, (stored, refused) -> answered.complete(null));
    return answered;
  }

  @Override
  public void close() {
    kafka.close(Duration.ZERO);
    mqtt.values().forEach(Mqtt5AsyncClient::disconnect);
  }

  private static Mqtt5AsyncClient connect(int port) {
    Mqtt5AsyncClient client =
        MqttClient.builder()
            .serverHost("127.0.0.1")
            .serverPort(port)
            .useMqttVersion5()
            .buildAsync();
    client.connect().join();
    return client;
  }
}

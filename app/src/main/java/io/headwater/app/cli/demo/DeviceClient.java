package io.headwater.app.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.eclipse.paho.client.mqttv3.MqttClient;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;

/** One simulated device's connection, through an ordinary client of its protocol. */
interface DeviceClient extends AutoCloseable {
  /** Returns only once the gateway has acknowledged the reading. */
  void send(String topic, String json) throws IOException, InterruptedException;

  @Override
  default void close() {}

  static DeviceClient open(Protocol protocol, Address address, String device) throws IOException {
    return switch (protocol.label()) {
      case "mqtt" -> new Mqtt(address, device);
      case "http" -> new Http(address);
      case "kafka" -> new Kafka(address, device);
      default -> throw new IllegalArgumentException("no device speaks " + protocol.label());
    };
  }

  /** Eclipse Paho, with QoS 1. */
  final class Mqtt implements DeviceClient {
    private static final long TIMEOUT_MILLIS = 10_000;

    private final MqttClient client;

    private Mqtt(Address address, String device) throws IOException {
      try {
        client = new MqttClient("tcp://" + address, device, new MemoryPersistence());
        client.setTimeToWait(TIMEOUT_MILLIS);
      } catch (MqttException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void send(String topic, String json) throws IOException {
      try {
        if (!client.isConnected()) {
          client.connect();
        }
        client.publish(topic, json.getBytes(UTF_8), 1, false);
      } catch (MqttException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void close() {
      try {
        client.disconnect();
        client.close();
      } catch (MqttException alreadyGone) {
        // The demo is ending, and a failed disconnect does not affect its outcome.
      }
    }
  }

  /** The JDK's HTTP client, which has nothing to close in Java 17. */
  final class Http implements DeviceClient {
    private final HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final Address address;

    private Http(Address address) {
      this.address = address;
    }

    @Override
    public void send(String topic, String json) throws IOException, InterruptedException {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create("http://" + address + "/ingest/" + topic))
              .POST(HttpRequest.BodyPublishers.ofString(json))
              .build();
      HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw new IOException(response.body());
      }
    }
  }

  /** The Java producer, with its default settings. */
  final class Kafka implements DeviceClient {
    private final KafkaProducer<String, String> producer;

    private Kafka(Address address, String device) {
      Map<String, Object> settings =
          Map.of("bootstrap.servers", address.toString(), "client.id", device);
      producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    @Override
    public void send(String topic, String json) throws IOException, InterruptedException {
      try {
        producer.send(new ProducerRecord<>(topic, json)).get();
      } catch (ExecutionException | KafkaException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void close() {
      producer.close(Duration.ZERO);
    }
  }
}

package io.headwater.system.rig.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import io.headwater.core.testing.Mosquitto;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A Mosquitto for a gateway's bridge. A record counts as acknowledged when Mosquitto logs the
 * bridge's PUBACK for it, not when Mosquitto takes it.
 */
public final class BridgedBroker implements AutoCloseable {
  public static final String BRIDGE = "site";

  private static final Pattern SENT =
      Pattern.compile("Sending PUBLISH to bridge .* m(\\d+), '(.*)'");
  private static final Pattern ACKNOWLEDGED =
      Pattern.compile("Received PUBACK from bridge \\(Mid: (\\d+)");

  private final Mosquitto mosquitto;
  private final Mqtt5AsyncClient publisher;
  private final InputStream log;
  private final ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor();
  private final CountDownLatch subscribed = new CountDownLatch(1);
  private final AtomicLong messages = new AtomicLong();
  private final Map<String, CompletableFuture<Void>> acksByTopic = new ConcurrentHashMap<>();
  private final Map<String, String> topicsByPacketId = new HashMap<>();
  private String unfinishedLine = "";

  public BridgedBroker(Path directory) throws IOException {
    mosquitto = new Mosquitto(directory, "log_type all");
    publisher =
        MqttClient.builder()
            .serverHost(GatewayAddresses.HOST)
            .serverPort(mosquitto.port())
            .useMqttVersion5()
            .buildAsync();
    publisher.connect().join();
    log = Files.newInputStream(mosquitto.logFile());
    reader.scheduleWithFixedDelay(this::readLog, 0, 5, TimeUnit.MILLISECONDS);
  }

  /** The gateway's {@code bridges}. */
  public String settings() {
    return "bridges: {%s: {url: \"%s\", client_id: bridge, topics: [\"records/#\"]}}\n"
        .formatted(BRIDGE, mosquitto.url());
  }

  /** Waits for the bridge's first subscription, since Mosquitto keeps nothing for it until then. */
  ProtocolClient client(String table) throws InterruptedException {
    assertThat(subscribed.await(ProtocolClient.TIMEOUT.toSeconds(), TimeUnit.SECONDS))
        .as("the bridge subscribes")
        .isTrue();
    return new MqttSender(payload -> publish(table, payload), () -> {});
  }

  /** It may be called again. */
  @Override
  public void close() throws IOException {
    reader.shutdownNow();
    mosquitto.close();
    log.close();
  }

  private CompletableFuture<?> publish(String table, byte[] payload) {
    String topic = "records/" + messages.incrementAndGet();
    CompletableFuture<Void> ack = new CompletableFuture<>();
    acksByTopic.put(topic, ack);
    return publisher
        .publishWith()
        .topic(topic)
        .qos(MqttQos.AT_LEAST_ONCE)
        .userProperties()
        .add(ProtocolClient.TABLE_HEADER, table)
        .applyUserProperties()
        .payload(payload)
        .send()
        .thenCompose(taken -> ack);
  }

  private void readLog() {
    try {
      String text = unfinishedLine + new String(log.readAllBytes(), ISO_8859_1);
      int end = text.lastIndexOf('\n') + 1;
      unfinishedLine = text.substring(end);
      text.substring(0, end).lines().forEach(this::read);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void read(String line) {
    Matcher sent = SENT.matcher(line);
    Matcher acknowledged = ACKNOWLEDGED.matcher(line);
    if (sent.find()) {
      topicsByPacketId.put(sent.group(1), sent.group(2));
    } else if (acknowledged.find()) {
      Optional.ofNullable(topicsByPacketId.remove(acknowledged.group(1)))
          .map(acksByTopic::remove)
          .ifPresent(ack -> ack.complete(null));
    } else if (line.endsWith("Sending SUBACK to bridge")) {
      subscribed.countDown();
    }
  }
}

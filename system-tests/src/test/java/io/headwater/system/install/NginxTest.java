package io.headwater.system.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.MqttClient;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3AsyncClient;
import io.headwater.core.model.Protocol;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import io.headwater.system.docs.Docs;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.Nginx;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three gateways behind the nginx.conf of docs/guides/run-a-fleet.md. */
class NginxTest {
  private static final String TABLE = "main.iot.readings";
  private static final int MQTT_SENDERS = 6;
  private static final int HTTP_SENDERS = 2;

  @TempDir Path directory;
  private final int mqttPort = GatewayProcess.freePort();
  private final int httpPort = GatewayProcess.freePort();
  private final ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, "n BIGINT");
  private final List<GatewayProcess> gateways = new ArrayList<>();
  private final ExecutorService senders = Executors.newCachedThreadPool();
  private final AtomicLong next = new AtomicLong();
  private final Set<String> byMqtt = ConcurrentHashMap.newKeySet();
  private final Set<String> byHttp = ConcurrentHashMap.newKeySet();
  private final AtomicInteger mqttConnections = new AtomicInteger();
  private final AtomicInteger httpFailures = new AtomicInteger();

  @AfterEach
  void close() {
    senders.shutdown();
    gateways.forEach(GatewayProcess::close);
    standIn.close();
  }

  @Test
  void everyAcknowledgedRecordArrivesThoughAGatewayIsKilled() throws Exception {
    Needs.program("nginx");
    // With the destination away, what the victim acknowledged is on its disk alone.
    standIn.down();
    startGateways();
    GatewayProcess victim = gateways.get(0);
    try (Program nginx = startNginx()) {
      IntStream.range(0, MQTT_SENDERS).forEach(i -> senders.execute(this::publish));
      IntStream.range(0, HTTP_SENDERS).forEach(i -> senders.execute(this::post));
      Await.until("all senders are connected", () -> mqttConnections.get() >= MQTT_SENDERS);
      awaitMoreOfBoth();
      Await.until("the victim has a backlog", () -> victim.count("queued") > 100);

      victim.close();
      Await.until("a sender has moved on", () -> mqttConnections.get() > MQTT_SENDERS);
      awaitMoreOfBoth();
      long kept = victim.start().count("accepted");
      Await.until("the victim is sent to again", () -> victim.count("accepted") > kept + 20);

      senders.shutdown();
      assertThat(senders.awaitTermination(100, TimeUnit.SECONDS)).isTrue();
      assertThat(httpFailures).as(nginx::output).hasValue(0);
    }
    standIn.up();
    gateways.forEach(GatewayProcess::awaitDrained);

    Set<String> missing = new HashSet<>(byMqtt);
    missing.addAll(byHttp);
    standIn.rows(TABLE).forEach(row -> missing.remove(row.json()));
    assertThat(missing).isEmpty();
  }

  private void startGateways() throws IOException {
    String settings = GatewayProcess.zerobus(standIn, "max_backoff: 500ms");
    for (int i = 1; i <= 3; i++) {
      GatewayProcess gateway = new GatewayProcess(directory.resolve("gateway-" + i), settings);
      gateways.add(gateway);
      gateway.with(GatewayProcess.SHORT_LIVED).launch();
    }
    Await.until("all are ready", () -> gateways.stream().allMatch(GatewayProcess::isReady));
  }

  private Program startNginx() throws IOException {
    String config =
        Docs.blocks(Program.CHECKOUT.resolve("docs/guides/run-a-fleet.md"), "nginx").get(0);
    for (int i = 1; i <= 3; i++) {
      GatewayProcess gateway = gateways.get(i - 1);
      config =
          config
              .replace("gateway-" + i + ":1883", "127.0.0.1:" + gateway.port(Protocol.MQTT))
              .replace("gateway-" + i + ":8080", "127.0.0.1:" + gateway.port(Protocol.HTTP));
    }
    config =
        config
            .replace("listen 1883", "listen 127.0.0.1:" + mqttPort)
            .replace("listen 8080", "listen 127.0.0.1:" + httpPort);
    assertThat(config).doesNotContain("gateway-").doesNotContainPattern("listen (?!127)");
    return Nginx.start(directory, config);
  }

  private void awaitMoreOfBoth() {
    int mqtt = byMqtt.size() + 100;
    int http = byHttp.size() + 100;
    Await.until("both are acknowledged", () -> byMqtt.size() > mqtt && byHttp.size() > http);
  }

  private void publish() {
    while (!senders.isShutdown()) {
      Mqtt3AsyncClient client =
          MqttClient.builder()
              .serverHost("127.0.0.1")
              .serverPort(mqttPort)
              .useMqttVersion3()
              .buildAsync();
      try {
        client.connect().join();
        mqttConnections.incrementAndGet();
        while (!senders.isShutdown()) {
          String record = nextRecord();
          client
              .publishWith()
              .topic(TABLE)
              .qos(MqttQos.AT_LEAST_ONCE)
              .payload(record.getBytes(UTF_8))
              .send()
              .join();
          byMqtt.add(record);
        }
        client.disconnect().join();
      } catch (CompletionException cutOff) {
        // A device connects again.
      }
    }
  }

  private void post() {
    URI uri = URI.create("http://127.0.0.1:" + httpPort + "/ingest/" + TABLE);
    while (!senders.isShutdown()) {
      String record = nextRecord();
      boolean isAcknowledged =
          GatewayProcess.send(
                  HttpRequest.newBuilder(uri).POST(HttpRequest.BodyPublishers.ofString(record)))
              .handle((response, failure) -> failure == null && response.statusCode() == 200)
              .join();
      if (isAcknowledged) {
        byHttp.add(record);
      } else {
        httpFailures.incrementAndGet();
      }
    }
  }

  private String nextRecord() {
    return "{\"n\":" + next.incrementAndGet() + "}";
  }
}

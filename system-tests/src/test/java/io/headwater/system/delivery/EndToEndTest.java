package io.headwater.system.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.json.Json;
import io.headwater.core.model.Protocol;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Program;
import io.headwater.core.text.Sizes;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.MosquittoPub;
import io.headwater.system.rig.SlowDisk;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real clients, the packaged gateway, the real SDK and the stand-in. */
class EndToEndTest {
  private static final String TABLE = "main.iot.readings";
  private static final String COLUMNS = "sender STRING, n BIGINT, note STRING";

  @TempDir Path directory;
  private ZerobusStandIn standIn;
  private GatewayProcess gateway;

  @BeforeEach
  void prepare() throws IOException {
    standIn = ZerobusStandIn.start().table(TABLE, COLUMNS);
    gateway = new GatewayProcess(directory, GatewayProcess.zerobus(standIn, "max_backoff: 1s"));
  }

  @AfterEach
  void close() {
    gateway.close();
    standIn.close();
  }

  @Test
  void everyClientsRecordsArriveOnceAndInOrderOnOneStream() {
    standIn.ackDelay(Duration.ofMillis(150));
    gateway.start();
    List<String> senders = new ArrayList<>();
    for (String version : List.of("mqttv311", "mqttv5")) {
      for (String qos : List.of("0", "1", "2")) {
        senders.add(version + "-qos" + qos);
        MosquittoPub.run(
            directory,
            gateway,
            lines(version + "-qos" + qos),
            "-V",
            version,
            "-q",
            qos,
            "-t",
            TABLE,
            "-l");
      }
    }
    for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
      senders.add("kcat-" + codec);
      Program.run(
              directory,
              lines("kcat-" + codec),
              "kcat",
              "-P",
              "-b",
              "127.0.0.1:" + gateway.port(Protocol.KAFKA),
              "-z",
              codec,
              "-t",
              TABLE)
          .ok();
    }
    for (String path : List.of("/ingest/" + TABLE, "/zerobus/v1/tables/" + TABLE + "/insert")) {
      senders.add(path);
      Program.run(directory, lines(path), "curl", "-sS", "--fail", "-d", "@-", gateway.url(path))
          .ok();
    }
    Await.until("all are delivered", () -> gateway.count("delivered") == 200L * senders.size());

    List<ZerobusStandIn.StoredRow> rows = standIn.rows(TABLE);
    assertThat(rows).hasSize(200 * senders.size());
    for (String sender : senders) {
      assertThat(
              rows.stream()
                  .map(ZerobusStandIn.StoredRow::json)
                  .filter(json -> json.contains('"' + sender + '"')))
          .containsExactlyElementsOf(lines(sender).lines().toList());
    }
    assertThat(standIn.counts().streamsOpened()).isEqualTo(1);
  }

  @Test
  void anOutagesBacklogArrivesAfterARestartAndItsSpaceReturns() {
    standIn.down();
    gateway.start();
    Random random = new Random(5);
    List<String> sent = new ArrayList<>();
    for (int request = 0; request < 20; request++) {
      List<String> records = Stream.generate(() -> noisyRecord(random)).limit(500).toList();
      assertThat(gateway.post(TABLE, String.join("\n", records)).join().statusCode())
          .isEqualTo(200);
      sent.addAll(records);
    }
    Await.until(
        "status shows the outage",
        () -> gateway.status().at("/tables/0/problem").asText().equals("unreachable"));
    assertThat(gateway.admin("/readyz").statusCode()).isEqualTo(200);
    assertThat(gateway.cli("status").ok()).contains("Cannot deliver " + TABLE, "retrying", "10000");
    gateway.close();
    assertThat(gateway.queueBytes()).isGreaterThan(5 * Sizes.MB);

    standIn.up();
    gateway.start().awaitDrained();
    assertThat(standIn.rows(TABLE)).extracting(ZerobusStandIn.StoredRow::json).isEqualTo(sent);
    Await.until("the queue's directory shrinks", () -> gateway.queueBytes() < Sizes.MB);
  }

  @Test
  void routesPickTablesAndRawRowsCarryTheirSource() throws IOException {
    String raw =
        "source STRING, device STRING, received_at TIMESTAMP, payload STRING, payload_base64"
            + " STRING";
    standIn.table("main.iot.blobs", raw).table("main.iot.messages", raw);
    gateway.configure(
        GatewayProcess.zerobus(standIn)
            + """
            routes:
              - {match: "noise/#", ignore: true}
              - {match: "tanks/+/level", table: main.iot.readings}
              - {match: "cameras/#", table: main.iot.blobs, format: raw}
            unrouted_table: main.iot.messages
            """);
    gateway.start();
    long before = Instant.now().toEpochMilli() * 1000;
    gateway.post("noise/1", "x").join();
    gateway.post("tanks/7/level", "{\"n\":7}").join();
    gateway.post("other", "Zoë said \"hi\" 🌡").join();
    GatewayProcess.send(
            HttpRequest.newBuilder(URI.create(gateway.url("/ingest/cameras/gate")))
                .PUT(HttpRequest.BodyPublishers.ofByteArray(new byte[] {-1, -40, 0})))
        .join();
    gateway.awaitDrained();

    assertThat(gateway.count("delivered")).isEqualTo(3);
    assertThat(gateway.count("ignored")).isEqualTo(1);
    assertThat(onlyRow(TABLE).toString()).isEqualTo("{\"n\":7}");
    assertThat(onlyRow("main.iot.messages").path("payload").asText())
        .isEqualTo("Zoë said \"hi\" 🌡");
    ObjectNode blob = (ObjectNode) onlyRow("main.iot.blobs");
    assertThat(blob.remove("received_at").asLong())
        .isBetween(before, Instant.now().toEpochMilli() * 1000);
    assertThat(blob.toString())
        .isEqualTo(
            "{\"source\":\"cameras/gate\",\"device\":\"127.0.0.1\",\"payload_base64\":\"/9gA\"}");
  }

  @Test
  void sigtermAnswersWhatIsInFlightAndExitsCleanly() throws IOException {
    SlowDisk disk = new SlowDisk(directory);
    gateway.with(disk.environment(Duration.ZERO)).start();
    gateway.post(TABLE, "{\"n\":1}").join();
    gateway.awaitDrained();
    disk.hold();
    CompletableFuture<HttpResponse<String>> inFlight = gateway.post(TABLE, "{\"n\":2}");
    disk.awaitHeld();

    gateway.program().process().destroy();
    Await.until("readiness drops", () -> gateway.admin("/readyz").statusCode() == 503);
    disk.release();
    assertThat(inFlight.join().statusCode()).isEqualTo(200);
    assertThat(gateway.program().finish().ok())
        .doesNotContain(ZerobusStandIn.CLIENT_SECRET, "Exception");

    gateway.start().awaitDrained();
    assertThat(standIn.rows(TABLE))
        .extracting(ZerobusStandIn.StoredRow::json)
        .containsExactly("{\"n\":1}", "{\"n\":2}");
  }

  private JsonNode onlyRow(String table) throws IOException {
    assertThat(standIn.rows(table)).hasSize(1);
    return Json.MAPPER.readTree(standIn.rows(table).get(0).json());
  }

  private static String lines(String sender) {
    return IntStream.range(0, 200)
        .mapToObj(
            n ->
                "{\"sender\":\""
                    + sender
                    + "\",\"n\":"
                    + n
                    + ",\"note\":\"Größe é 🌡 a+b&c=5%\"}\n")
        .collect(Collectors.joining());
  }

  private static String noisyRecord(Random random) {
    byte[] noise = new byte[700];
    random.nextBytes(noise);
    return "{\"note\":\"" + Base64.getEncoder().encodeToString(noise) + "\"}";
  }
}

package io.headwater.system.counts;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Router;
import io.headwater.core.testing.Await;
import io.headwater.core.text.Sizes;
import io.headwater.core.watch.Omission;
import io.headwater.storage.QueueFixture;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** What the gateway leaves out is counted where an operator looks, and is really gone. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OmissionsTest {
  private static final String ROWS = "main.iot.rows";
  private static final String BLOBS = "main.iot.blobs";
  private static final String LETTERS = "main.iot.letters";
  private static final String SECRET = "hunter2";
  private static final String SETTINGS =
      """
      queue: {compression: none}
      dead_letter_table: main.iot.letters
      routes:
        - {match: "noise/{device}", ignore: true}
        - {match: events, table: main.iot.rows, device: id, filter: {t: 1}, drop_unknown: true}
        - {match: "json/{device}", table: main.iot.rows, http_get: true}
        - {match: "signed/{device}", table: main.iot.rows, http_get: true, url_token: true, rename: {token: id}}
        - {match: "form/{device}", table: main.iot.rows, format: form}
        - {match: "named/{device}", table: main.iot.rows, http_get: true, rename: {PASSKEY: id}, headers: {api_key: id}}
        - {match: "raw/{device}", table: main.iot.blobs, format: raw}
      """;

  @AutoClose private ZerobusStandIn standIn;
  @AutoClose private InProcessGateway gateway;
  @AutoClose private PayloadSenders senders;
  private Path directory;

  @BeforeAll
  void start(@TempDir Path temporary) throws Exception {
    directory = temporary;
    standIn =
        ZerobusStandIn.start()
            .table(ROWS, "device STRING, id STRING, t INT, token INT, password STRING")
            .table(BLOBS, "source STRING, device STRING, received_at TIMESTAMP, payload STRING")
            .table(LETTERS, DeadLetterTable.COLUMNS);
    String destination = GatewayProcess.zerobus(standIn, "flush_period: 10ms");
    gateway = new InProcessGateway(directory, destination + SETTINGS, "anonymous: true");
    senders = new PayloadSenders(gateway.ports(0));
  }

  @Test
  void eachCountShowsByDeviceAndByRoute() throws IOException {
    gateway.http("POST /ingest/noise/fan", "1");
    gateway.http("POST /ingest/json/idle", "[]");
    gateway.http(
        "POST /ingest/json/logger",
        "# exported\nid,t\na,20\nb,24\ntotal,44\n",
        "Content-Type: text/csv");
    gateway.http(
        "POST /ingest/events", json("{'id':'quiet','t':2}{'id':'wide','t':1,'a':1,'b':2}"));
    gateway.http("POST /ingest/json/twice", json("{'t':1}"), "Idempotency-Key: 1");
    gateway.http("POST /ingest/json/twice", json("{'t':1}"), "Idempotency-Key: 1");
    Await.until(
        "the row has left", () -> gateway.device("wide").path("dropped_fields").asInt() > 0);

    assertShows("fan", "noise/{device}", Omission.IGNORED, 1);
    assertShows("idle", "json/{device}", Omission.EMPTY, 1);
    assertShows("logger", "json/{device}", Omission.SKIPPED_LINES, 2);
    assertShows("quiet", "events", Omission.FILTERED, 1);
    assertShows("wide", "events", Omission.DROPPED_FIELDS, 2);
    assertShows("twice", "json/{device}", Omission.DUPLICATE, 1);
    assertThat(gateway.device("quiet").path("diagnosis").asText())
        .startsWith(
            "None of its messages has given a record."
                + " Left out since the start: 1 filtered on the route 'events'.");
  }

  @Test
  void dropNewCountsForTheDeviceAndOnlyAtTheCommit(@TempDir Path other) throws IOException {
    try (QueueFixture store = new QueueFixture(other, QueueFixture.settings(4 * Sizes.MB))) {
      store.fill();
      Ingest ingest =
          new Ingest(
              store.queue(),
              new Router(List.of(), null),
              Limits.DEFAULTS,
              WhenFull.DROP_NEW,
              MachineClock.system());
      Intake intake = ingest.begin(new Sender(Protocol.MQTT, "pump"));
      for (String payload : List.of("[{},{}]", "{")) {
        intake.add(new Message(ROWS, null, List.of(), payload.getBytes(StandardCharsets.UTF_8)));
      }
      assertThat(ingest.devices().all()).isEmpty();
      intake.commit().join();
      assertThat(ingest.devices().all())
          .singleElement()
          .returns(3L, pump -> pump.omissions().total(Omission.DROPPED_WHEN_FULL));
    }
  }

  @Test
  void credentialsReachNeitherTheDiskNorTheCloud() throws IOException {
    String added = gateway.cli("client", "add", "pump", "--tables", "main.iot.*");
    String token = added.replaceFirst("(?s).*\\b(\\p{XDigit}{32})\\b.*", "$1");
    String form = "PASSKEY=" + SECRET + "&t=7";
    gateway.http("GET /ingest/json/c1?PASSWORD=" + SECRET + "&t=7&token=5", "");
    gateway.http("POST /ingest/json/c2?X-Api-Key=" + SECRET, json("{'password':'mine'}"));
    gateway.http("POST /ingest/form/c3", form);
    gateway.http("POST /ingest/raw/c4&Pass%77d=" + SECRET, "a");
    gateway.http("POST /ingest/raw/c5", "id=st1&" + form);
    gateway.http("GET /ingest/json/c6?t=7&token=" + token, "");
    gateway.http("GET /ingest/signed/c7?t=7&token=" + token, "");
    gateway.http("GET /ingest/named/c8?PASSKEY=00AA&pwd=" + SECRET, "");
    senders.kafka("named/c9", "{}", "Authorization", SECRET, "API_KEY", "k1").join();
    senders.mqtt("form/c10", "t=7", "authorization", SECRET).join();
    senders.mqtt("json/c11", "PASSKEY=" + SECRET + "&id=ON").join();
    senders.mqtt("no/route", form, "Cookie", SECRET).join();
    assertThat(gateway.http("POST /ingest/json/c12", form))
        .startsWith("HTTP/1.1 400")
        .contains("format: form");
    assertThat(gateway.http("GET /ingest/json/c13?pwd=" + SECRET, "")).contains("no fields");
    Await.until(
        "all has left",
        () -> Json.MAPPER.readTree(gateway.cli("status", "--json")).path("queued").asInt() == 0);

    for (String device :
        List.of("c1", "c2", "c3", "c4", "c5", "c6", "pump/c7", "c8", "c9", "c10", "c11")) {
      assertThat(gateway.device(device).path("credentials_left_out").asInt())
          .as(device)
          .isEqualTo(1);
    }
    assertThat(rows(ROWS))
        .contains(
            json("{'t':7,'token':5,'device':'c1'}"),
            json("{'password':'mine','device':'c2'}"),
            json("{'t':7,'device':'c7'}"),
            json("{'id':'00AA','device':'c8'}"),
            json("{'device':'c9','id':'k1'}"));
    assertThat(rows(BLOBS).toString()).contains(json("'raw/c4'"), json("'id=st1&t=7'"));
    assertThat(rows(LETTERS).toString()).contains("json/c11", "no/route");
    String told = rows(ROWS) + "" + rows(BLOBS) + rows(LETTERS) + gateway.cli("devices", "--json");
    assertThat(told + queueFiles()).doesNotContain(SECRET, token);
  }

  /** Last, since it puts the secret on the disk. */
  @Test
  @Order(Integer.MAX_VALUE)
  void aLetterThatAnEarlierVersionKeptLosesItsCredentialsOnItsWayOut() throws IOException {
    Envelope old =
        new Envelope(
            new Sender(Protocol.HTTP, "old"),
            "form/old&pwd=" + SECRET,
            List.of(Header.of("Authorization", SECRET)),
            new Routing("", "", JsonFormat.JSON, List.of()),
            MachineClock.system().now());
    byte[] form = ("PASSKEY=" + SECRET + "&t=8").getBytes(StandardCharsets.UTF_8);
    RecordId id = new RecordId(UUID.randomUUID(), 1);
    DeadLetter letter = new DeadLetter(id, old, null, 0, form, DeadLetter.Cause.NO_TABLE, "none");
    gateway.running.store().queue().write(List.of(new Change.AddDeadLetter(letter))).join();
    Await.until("it is told of", () -> rows(LETTERS).toString().contains("form/old"));
    gateway.cli("dead-letters", "replay", "--device", "old");
    assertThat(rows(LETTERS).toString()).contains("t=8").doesNotContain(SECRET);
    Await.until("it is a row", () -> rows(ROWS).toString().contains("old"));
    assertThat(rows(ROWS) + "" + rows(LETTERS)).doesNotContain(SECRET);
  }

  private void assertShows(String name, String route, Omission kind, int count) throws IOException {
    JsonNode device = gateway.device(name);
    assertThat(device.path(kind.label()).asInt()).as(name).isEqualTo(count);
    assertThat(device.at("/routes/0/route").asText()).isEqualTo(route);
    String words = count + " " + kind.phrase();
    assertThat(gateway.cli("devices").lines())
        .anyMatch(row -> row.startsWith(name) && row.contains(words));
    assertThat(gateway.cli("devices", name)).contains(words + " on the route '" + route + "'");
    assertThat(Json.MAPPER.readTree(gateway.cli("status", "--json")).path(kind.label()).asInt())
        .isEqualTo(count);
    assertThat(gateway.cli("status").lines())
        .anyMatch(line -> line.contains(words) && line.contains("'" + route + "'"));
    assertThat(gateway.metrics())
        .contains(
            "headwater_left_out_total{reason=\"%s\",route=\"%s\"} %d.0"
                .formatted(kind.label(), route, count));
  }

  private List<String> rows(String table) {
    return standIn.rows(table).stream().map(ZerobusStandIn.StoredRow::json).toList();
  }

  private String queueFiles() throws IOException {
    StringBuilder all = new StringBuilder();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(each -> each.toString().matches(".*\\.(log|sst)")).toList()) {
        all.append(Files.readString(file, StandardCharsets.ISO_8859_1));
      }
    }
    assertThat(all).contains("id=st1&t=7");
    return all.toString();
  }

  private static String json(String withSingleQuotes) {
    return withSingleQuotes.replace('\'', '"');
  }
}

package io.headwater.core.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestQueue;
import io.headwater.core.watch.Omission;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IngestTest {
  private static final String TABLE = "main.iot.readings";

  private final MemoryFixture fixture = new MemoryFixture();

  @ParameterizedTest
  @CsvSource({
    "MQTT,  main.iot.readings, DeadLettered, UNDECODABLE",
    "KAFKA, main.iot.readings, DeadLettered, UNDECODABLE",
    "HTTP,  main.iot.readings, Refused, UNDECODABLE",
    "MQTT,  no/table,          DeadLettered, NO_TABLE",
    "KAFKA, no-table,          Refused, NO_TABLE",
    "HTTP,  no/table,          Refused, NO_TABLE",
  })
  void aBadMessageIsKeptWhereItsSenderCannotBeTold(
      Protocol protocol, String source, String fate, String cause) {
    Verdict verdict = send(fixture.ingest(), protocol, source, "{\"good\":1}{\"cut\":");

    assertThat(verdict.getClass().getSimpleName()).isEqualTo(fate);
    assertThat(fixture.records(TABLE)).isEmpty();
    if (verdict instanceof Verdict.Refused refused) {
      assertThat(refused.why().kind().name()).isEqualTo(cause);
      assertThat(fixture.counts()).isEqualTo(RecordCounts.ZERO);
    } else {
      assertThat(fixture.counts()).isEqualTo(new RecordCounts(1, 0, 0, 1, 0));
      assertThat(fixture.deadLetters().get(0).cause().name()).isEqualTo(cause);
      assertThat(fixture.deadLetters().get(0).payload())
          .asString(UTF_8)
          .isEqualTo("{\"good\":1}{\"cut\":");
    }
  }

  @Test
  void eachMessageOfABurstGoesToTheTableInItsOwnHeader() {
    Intake intake = fixture.ingest().begin(new Sender(Protocol.MQTT, "d"));
    intake.add(message(TABLE, "{\"n\":1}", Header.of("X-Databricks-Zerobus-Table-Name", "a.b.c")));
    intake.add(message(TABLE, "{\"n\":2}"));
    intake.add(
        message(TABLE, "[{\"n\":3},{\"n\":4}]", Header.of("scst_targetDestination", "a.b.c")));
    intake.commit().join();

    assertThat(fixture.payloads("a.b.c")).containsExactly("{\"n\":1}", "{\"n\":3}", "{\"n\":4}");
    assertThat(fixture.payloads(TABLE)).containsExactly("{\"n\":2}");
    assertThat(
            Stream.concat(fixture.records("a.b.c").stream(), fixture.records(TABLE).stream())
                .map(QueuedRecord::id))
        .doesNotHaveDuplicates();
  }

  @Test
  void emptyAndIgnoredMessagesAreCountedApartEvenWhenFull() {
    Router router =
        new Router(List.of(new Route(new SourcePattern("skip/#"), null, JsonFormat.JSON)), null);
    Ingest ingest = fixture.ingest(router, Limits.DEFAULTS);
    fixture.fill();

    assertThat(send(ingest, Protocol.MQTT, "skip/this", "not JSON"))
        .isEqualTo(new Verdict.Ignored());
    assertThat(send(ingest, Protocol.MQTT, "no/table", "")).isEqualTo(new Verdict.Accepted(0));
    assertThat(refusal(send(ingest, Protocol.MQTT, TABLE, "{}"))).isEqualTo(Refusal.Kind.FULL);
    assertThat(ingest.devices().omissions().total(Omission.IGNORED)).isEqualTo(1);
    assertThat(ingest.devices().omissions().total(Omission.EMPTY)).isEqualTo(1);
    assertThat(fixture.deadLetters()).isEmpty();
  }

  @Test
  void dropNewSaysSuccessAndCountsTheRecordsAsDiscarded() throws IOException {
    fixture.fill();
    Ingest ingest =
        new Ingest(
            fixture.queue(),
            new Router(List.of(), null),
            Limits.DEFAULTS,
            WhenFull.DROP_NEW,
            MachineClock.system());
    assertThat(send(ingest, Protocol.HTTP, TABLE, "[{},{}]")).isEqualTo(new Verdict.Dropped(2));
    fixture.restart();

    TableProgress progress = fixture.queue().progress(TestQueue.DESTINATION, new TableName(TABLE));
    assertThat(progress.counts()).isEqualTo(new RecordCounts(2, 0, 0, 0, 2));
    assertThat(progress.discards()).isEqualTo(Map.of(DiscardReason.QUEUE_FULL, 2L));
  }

  @Test
  void takesNothingOnceStopping() {
    Ingest ingest = fixture.ingest();
    ingest.stopTaking();
    assertThat(refusal(send(ingest, Protocol.HTTP, TABLE, "{}")))
        .isEqualTo(Refusal.Kind.UNAVAILABLE);
  }

  private static Refusal.Kind refusal(Verdict verdict) {
    return ((Verdict.Refused) verdict).why().kind();
  }

  private static Verdict send(Ingest ingest, Protocol protocol, String source, String payload) {
    Intake intake = ingest.begin(new Sender(protocol, "device"));
    Verdict verdict = intake.add(message(source, payload));
    intake.commit().join();
    return verdict;
  }

  private static Message message(String source, String payload, Header... headers) {
    return new Message(source, null, List.of(headers), payload.getBytes(UTF_8));
  }
}

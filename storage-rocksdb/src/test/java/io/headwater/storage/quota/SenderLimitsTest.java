package io.headwater.storage.quota;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.auth.Clients;
import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.TestClients;
import io.headwater.core.text.Sizes;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What senders are told when they meet the store's limits on tables and dead letters. */
class SenderLimitsTest {
  private static final String TABLE = "main.iot.readings";

  @TempDir Path directory;
  private QueueFixture fixture;

  @AfterEach
  void close() throws IOException {
    fixture.close();
  }

  @Test
  void deadLettersPastASendersShareOfTheQuotaPushBackOnlyTheirSources() throws IOException {
    Ingest ingest = open(4 * Sizes.MB, 3);
    String garbage = "x".repeat(120 * Sizes.KB);
    assertThat(send(ingest, Protocol.MQTT, TABLE, garbage))
        .isInstanceOf(Verdict.DeadLettered.class);
    assertThat(send(ingest, Protocol.MQTT, TABLE, garbage))
        .isInstanceOf(Verdict.DeadLettered.class);
    assertThat(refusal(send(ingest, Protocol.MQTT, TABLE, garbage))).isEqualTo(Refusal.Kind.FULL);
    assertThat(send(ingest, Protocol.MQTT, TABLE, "{}")).isEqualTo(new Verdict.Accepted(1));
  }

  @Test
  void aTablePastTheLimitIsNoTable() throws IOException {
    Ingest ingest = open(4 * Sizes.MB, 3);
    for (String table : List.of("a.a.a", "b.b.b", "c.c.c", "a.a.a")) {
      assertThat(send(ingest, Protocol.HTTP, table, "{}")).isEqualTo(new Verdict.Accepted(1));
    }
    assertThat(refusal(send(ingest, Protocol.HTTP, "d.d.d", "{}")))
        .isEqualTo(Refusal.Kind.NO_TABLE);
    assertThat(send(ingest, Protocol.MQTT, "d.d.d", "{}")).isInstanceOf(Verdict.DeadLettered.class);
    assertThat(send(ingest, Protocol.MQTT, "e.e.e", "cut {"))
        .isInstanceOf(Verdict.DeadLettered.class);
    assertThat(fixture.deadLetters()).extracting(DeadLetter::table).containsExactly(null, null);
  }

  @Test
  void madeUpTablesLeaveRoomForOthersAndForThoseInTheConfig() throws IOException {
    Ingest ingest = open(Sizes.GB, 40);
    fixture.queue().reserve(List.of(new TableName(TABLE)));
    Clients clients = new Clients();
    clients.replaceAll(List.of(TestClients.client("pump", "main.iot.*")));
    Principal pump = clients.grantsOf("pump");

    long made =
        IntStream.range(0, 60)
            .mapToObj(n -> send(ingest, pump, Protocol.MQTT, "main.iot.x" + n, "{}"))
            .filter(Verdict.Accepted.class::isInstance)
            .count();

    assertThat(made).isEqualTo(20);
    assertThat(send(ingest, Protocol.MQTT, "main.hr.pay", "{}")).isEqualTo(new Verdict.Accepted(1));
    assertThat(send(ingest, pump, Protocol.MQTT, TABLE, "{}")).isEqualTo(new Verdict.Accepted(1));
  }

  private Ingest open(long maxBytes, int maxTables) throws IOException {
    fixture =
        new QueueFixture(
            directory, QueueFixture.settings(maxBytes, QueueSettings.Compression.ZSTD, maxTables));
    return fixture.ingest();
  }

  private static Refusal.Kind refusal(Verdict verdict) {
    return ((Verdict.Refused) verdict).why().kind();
  }

  private static Verdict send(Ingest ingest, Protocol protocol, String source, String payload) {
    return send(ingest, Principal.ANONYMOUS, protocol, source, payload);
  }

  private static Verdict send(
      Ingest ingest, Principal principal, Protocol protocol, String source, String payload) {
    Intake intake = ingest.begin(new Sender(protocol, "device"), principal);
    Verdict verdict = intake.add(new Message(source, null, List.of(), payload.getBytes(UTF_8)));
    intake.commit().join();
    return verdict;
  }
}

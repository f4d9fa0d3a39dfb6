package io.headwater.storage.commit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.storage.QueueFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueueWriterTest {
  private static final String TABLE = "main.iot.readings";

  @TempDir Path directory;
  private QueueFixture fixture;
  private Ingest ingest;

  @BeforeEach
  void open() throws IOException {
    fixture = new QueueFixture(directory);
    ingest = fixture.ingest();
  }

  @AfterEach
  void close() throws IOException {
    fixture.close();
  }

  @Test
  void neitherCompletesNorShowsAWriteBeforeItsSync() {
    fixture.gate().hold();
    CompletableFuture<Long> write = send(Protocol.HTTP, TABLE, "{\"n\":1}");
    fixture.gate().awaitHeld();
    assertThat(write).isNotDone();
    assertThat(fixture.counts()).isEqualTo(RecordCounts.ZERO);

    fixture.gate().release();
    assertThat(write.join()).isEqualTo(1);
    assertThat(fixture.payloads(TABLE)).containsExactly("{\"n\":1}");
  }

  @Test
  void oneSyncCoversAllThatWaitedFromEveryProtocolAndTable() {
    fixture.gate().hold();
    List<CompletableFuture<Long>> writes =
        new ArrayList<>(List.of(send(Protocol.HTTP, TABLE, "{}")));
    fixture.gate().awaitHeld();
    for (int n = 0; n < 90; n++) {
      writes.add(send(Protocol.BUILT_IN.get(n % 3), "main.iot.t" + n % 5, "{\"n\":" + n + "}"));
    }
    fixture.gate().release();
    writes.forEach(CompletableFuture::join);

    assertThat(fixture.gate().syncs()).isEqualTo(2);
    assertThat(fixture.counts()).isEqualTo(new RecordCounts(91, 0, 91, 0, 0));
    assertThat(fixture.payloads("main.iot.t2")).hasSize(18).startsWith("{\"n\":2}", "{\"n\":7}");
  }

  @Test
  void aFailedSyncFailsThoseBehindItAndTheQueueRecovers() {
    fixture.gate().hold();
    CompletableFuture<Long> first = send(Protocol.HTTP, TABLE, "{\"n\":1}");
    fixture.gate().awaitHeld();
    CompletableFuture<Long> second = send(Protocol.HTTP, TABLE, "{\"n\":2}");
    fixture.gate().fail();
    assertThatThrownBy(first::join).hasCauseInstanceOf(Refusal.class);
    fixture.gate().release();
    assertThatThrownBy(second::join).hasCauseInstanceOf(Refusal.class);

    fixture.awaitWritable();
    assertThat(send(Protocol.HTTP, TABLE, "{\"n\":3}").join()).isEqualTo(1);
    assertThat(fixture.payloads(TABLE)).containsExactly("{\"n\":3}");
  }

  @Test
  void aFailedWriteThatReachedTheDiskKeepsItsNumber() {
    fixture.gate().failAfterWriting();
    assertThatThrownBy(send(Protocol.HTTP, TABLE, "{\"n\":1}")::join)
        .hasCauseInstanceOf(Refusal.class);
    fixture.gate().release();
    fixture.awaitWritable();

    assertThat(send(Protocol.HTTP, TABLE, "{\"n\":2}").join()).isEqualTo(2);
    assertThat(fixture.payloads(TABLE)).containsExactly("{\"n\":1}", "{\"n\":2}");
  }

  @Test
  void anInvalidChangeFailsItsOwnWriteAlone() {
    fixture.gate().hold();
    send(Protocol.HTTP, TABLE, "{\"n\":1}");
    fixture.gate().awaitHeld();
    CompletableFuture<Long> before = send(Protocol.HTTP, TABLE, "{\"n\":2}");
    Change pastTheEnd =
        new Change.Deliver(
            QueueFixture.DESTINATION,
            new TableName(TABLE),
            new SequenceRange(1, 99),
            0,
            List.of(),
            Set.of());
    CompletableFuture<Long> invalid = fixture.queue().write(List.of(pastTheEnd));
    CompletableFuture<Long> after = send(Protocol.HTTP, TABLE, "{\"n\":3}");
    fixture.gate().release();

    assertThatThrownBy(invalid::join).hasCauseInstanceOf(Refusal.class);
    assertThat(List.of(before.join(), after.join())).containsExactly(2L, 3L);
    assertThat(fixture.queue().fault()).isNull();
  }

  @Test
  void aWriterThatDiesFailsItsWaitersAndAllWhoComeLater() {
    fixture
        .queue()
        .onAppend(
            table -> {
              throw new LinkageError("the writer dies");
            });

    assertThat(send(Protocol.HTTP, TABLE, "{}"))
        .failsWithin(Duration.ofSeconds(20))
        .withThrowableThat()
        .withCauseInstanceOf(Refusal.class);
    assertThat(fixture.queue().fault()).isEqualTo("the writer dies");
    assertThat(fixture.queue().write(List.of())).isCompletedExceptionally();
  }

  private CompletableFuture<Long> send(Protocol protocol, String source, String json) {
    Intake intake = ingest.begin(new Sender(protocol, "device"));
    assertThat(intake.add(new Message(source, null, List.of(), json.getBytes(UTF_8))))
        .isEqualTo(new Verdict.Accepted(1));
    return intake.commit();
  }
}

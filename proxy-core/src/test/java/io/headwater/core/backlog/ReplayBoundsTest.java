package io.headwater.core.backlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.ingest.Rerouter;
import io.headwater.core.limits.ByteBudget;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.shape.Shaper;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.RouteFixture;
import io.headwater.core.testing.TestQueue;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Replays and imports within the byte budget, and past letters that go wrong. */
class ReplayBoundsTest {
  /** Under 10 KB, and about 250 KB as records. */
  private static final String EXPANDING_CSV = "c".repeat(55) + "\n" + "1\n".repeat(4000);

  @TempDir Path directory;

  private RouteFixture fixture;

  @BeforeEach
  void open() throws Exception {
    fixture = new RouteFixture(directory);
  }

  @Test
  void aPageOfLettersThatEachExpandIsChargedAndWrittenInParts() throws Exception {
    keep(EXPANDING_CSV, 40);
    List<Long> charged = new ArrayList<>();

    replay((filed, records) -> charged.add(fixture.ingest.budget().usedBytes()));

    assertThat(Collections.max(charged)).isBetween(200L * Sizes.KB, (long) Sizes.MB);
    assertThat(fixture.ingest.budget().usedBytes()).isZero();
    assertThat(fixture.records()).hasSize(160_000);
    assertThat(fixture.records().stream().map(QueuedRecord::id).distinct().count())
        .isEqualTo(160_000);
  }

  @Test
  void aReplayAndAnImportWaitWhileSendersHoldTheBudget() throws Exception {
    keep("n\n1\n", 1);
    BacklogOperations backlog =
        new BacklogOperations(fixture.store.queue(), rerouter(), List.of(TestQueue.DESTINATION));
    QueuedRecord record =
        new QueuedRecord(
            1, new RecordId(UUID.randomUUID(), 1), TestQueue.envelope("a"), "{}".getBytes(UTF_8));
    List<Callable<?>> writers =
        List.of(
            () -> replay(DeadLetterOperations.ReplayCheck.ANY),
            () -> {
              backlog.importAll(
                  List.of(new TableRecord(new TableName(RouteFixture.TABLE), record)));
              return "imported";
            });
    for (Callable<?> writer : writers) {
      int before = fixture.records().size();
      FutureTask<?> task = new FutureTask<>(writer);
      try (ByteBudget.Account sender = fixture.ingest.budget().open(() -> {})) {
        sender.hold(fixture.ingest.limits().bufferBytes());
        Thread thread = new Thread(task);
        thread.start();
        Await.until(
            "it waits or ends",
            () -> task.isDone() || thread.getState() == Thread.State.TIMED_WAITING);
        assertThat(fixture.records()).hasSize(before);
      }
      task.get();
      assertThat(fixture.records()).hasSize(before + 1);
    }
  }

  @Test
  void aLetterThatThrowsStaysAndThoseBehindItAreReplayed() throws Exception {
    keep("n\n1\n", 3);
    RecordId first = fixture.store.deadLetters().get(0).id();

    DeadLetterOperations.Replayed result =
        replay(
            (filed, records) -> {
              if (filed.letter().id().equals(first)) {
                throw new ArithmeticException("a field's value");
              }
            });

    assertThat(result.replayed()).isEqualTo(2);
    assertThat(result.firstReason()).contains("ArithmeticException").doesNotContain("value");
    assertThat(fixture.store.deadLetters()).extracting(DeadLetter::id).containsExactly(first);
  }

  /** Makes dead letters, and then the route that they lacked. */
  private void keep(String csv, int letters) throws Exception {
    for (int n = 0; n < letters; n++) {
      RouteFixture.reason(fixture.send("in", csv));
    }
    fixture.route("format: csv");
  }

  private DeadLetterOperations.Replayed replay(DeadLetterOperations.ReplayCheck judge)
      throws IOException, Refusal {
    return new DeadLetterOperations(fixture.store.queue(), rerouter(), Shaper.of(List.of()))
        .replay(letter -> true, judge, done -> {});
  }

  private Rerouter rerouter() {
    return new Rerouter(fixture.ingest, name -> null);
  }
}

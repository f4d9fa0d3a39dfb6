package io.headwater.storage.trim;

import static io.headwater.storage.SteppedQueue.COPY;
import static io.headwater.storage.SteppedQueue.MAIN;
import static io.headwater.storage.SteppedQueue.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Priority;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.text.Sizes;
import io.headwater.storage.DamageRig;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.SteppedQueue;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class DropOldestTest {
  private static final long QUOTA = 4 * Sizes.MB;
  private static final int BYTES = 20_000;
  private static final QueueSettings DROPPING =
      new QueueSettings(QUOTA, QueueSettings.Compression.ZSTD, 20, Duration.ZERO, true);

  @TempDir Path directory;

  @Test
  void theLargestHolderLosesItsOldestAndTheRangesAreTold() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, DROPPING, false)) {
      List<Change.Discard> told = new ArrayList<>();
      store.queue().extendWrites(changes -> note(changes, told));
      store.queue().write(List.of(new Change.AddDeadLetter(DamageRig.letter("odd")))).join();
      Envelope envelope = store.envelope("", MAIN);
      for (int n = 0; n < 500; n++) {
        assertThat(store.offer(table(0), envelope, BYTES)).isNull();
        assertThat(store.offer(table(1), envelope, 200)).isNull();
        assertThat(store.queue().usedBytes()).isLessThan(QUOTA);
      }

      long dropped = store.progress(MAIN, table(0)).discards().get(DiscardReason.OVERWRITTEN);
      assertThat((500 - dropped) * BYTES).isGreaterThan(QUOTA * 6 / 10);
      assertThat(told.stream().mapToLong(discard -> discard.range().size()).sum())
          .isEqualTo(dropped);
      assertThat(store.drain(MAIN, table(0))).isEqualTo(DamageRig.sequences(dropped + 1, 500));
      assertThat(store.drain(MAIN, table(1))).hasSize(500);
      assertThat(store.queue().deadLetters(0, 9, Sizes.MB)).hasSize(1);
    }
  }

  @Test
  void theLowestPriorityGoesFirstAndAHigherOneNever() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, DROPPING, false)) {
      store
          .queue()
          .prioritize(
              new Priorities(Map.of("alarms", Priority.HIGH, "debug", Priority.LOW), null), null);
      for (int n = 0; n < 90; n++) {
        assertThat(store.offer(table(0), store.envelope("alarms", MAIN), BYTES)).isNull();
        assertThat(store.offer(table(1), store.envelope("debug", MAIN), 2000)).isNull();
      }
      for (int n = 0; n < 200; n++) {
        assertThat(store.offer(table(2), store.envelope("", MAIN), BYTES)).isNull();
      }
      assertThat(store.progress(MAIN, table(0)).counts().queued()).isEqualTo(90);
      assertThat(store.progress(MAIN, table(1)).counts().queued()).isZero();

      for (int n = 0; n < 100; n++) {
        assertThat(store.offer(table(0), store.envelope("alarms", MAIN), BYTES)).isNull();
      }
      long alarms = store.progress(MAIN, table(0)).counts().queued();
      assertThat(store.offer(table(2), store.envelope("", MAIN), 40 * BYTES)).contains("is full");
      assertThat(store.progress(MAIN, table(0)).counts().queued()).isEqualTo(alarms);
    }
  }

  @Test
  void alarmsAmongATablesOtherRecordsAreNotDroppedForThose() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, DROPPING, false)) {
      store.queue().prioritize(new Priorities(Map.of("alarms", Priority.HIGH), null), null);
      List<Long> alarms = new ArrayList<>();
      for (int n = 0; n < 400; n++) {
        if (n % 50 == 3) {
          store.offer(table(0), store.envelope("alarms", MAIN), 100);
          alarms.add(store.progress(MAIN, table(0)).lastSequence());
        }
        assertThat(store.offer(table(0), store.envelope("", MAIN), BYTES)).isNull();
      }

      assertThat(store.drain(MAIN, table(0))).containsAll(alarms).hasSizeLessThan(200);
    }
  }

  @Test
  void aDestinationGivesWayBeforeASenderIsPushedBackButOnlyIfThatFreesSpace() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, QueueFixture.settings(QUOTA), true)) {
      for (int n = 0; n < 400; n++) {
        assertThat(store.offer(table(0), store.envelope(""), BYTES)).isNull();
        store.drain(MAIN, table(0));
      }
      assertThat(store.counts(MAIN)).isEqualTo(new RecordCounts(400, 400, 0, 0, 0));
      assertThat(store.counts(COPY).discarded()).isBetween(200L, 300L);

      // Now main is down too, and it blocks.
      int taken = 0;
      while (store.offer(table(0), store.envelope(""), BYTES) == null) {
        assertThat(++taken).isLessThan(400);
      }
      assertThat(store.counts(MAIN)).isEqualTo(new RecordCounts(400 + taken, 400, taken, 0, 0));
      assertThat(store.drain(COPY, table(0))).isEqualTo(DamageRig.sequences(401, 400 + taken));
    }
  }

  @Test
  void aBatchThatWasInFlightWhileItsStartWasDroppedIsCountedOnce() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, QUOTA)) {
      for (int round = 0; round < 3; round++) {
        store.append(table(0), store.envelope("", COPY), 5, 10);
        store.append(table(0), store.envelope("", MAIN), 5, 10);
      }
      Change drop =
          new Change.Discard(
              MAIN,
              table(0),
              new SequenceRange(1, 12),
              Change.Discard.UNKNOWN,
              DiscardReason.OVERWRITTEN);
      Change late =
          new Change.Deliver(MAIN, table(0), new SequenceRange(1, 20), 10, List.of(), Set.of());

      store.queue().write(List.of(drop)).join();
      store.queue().write(List.of(late)).join();

      assertThat(store.counts(MAIN)).isEqualTo(new RecordCounts(15, 5, 5, 0, 5));
    }
  }

  @Test
  void theTableThatTellsOfDropsIsSpared() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, DROPPING, false)) {
      store.queue().prioritize(new Priorities(Map.of("alarms", Priority.HIGH), null), table(9));
      store.append(table(9), 10, 100);
      for (int n = 0; n < 60; n++) {
        assertThat(store.offer(table(0), store.envelope("alarms", MAIN), 4 * BYTES)).isNull();
      }

      assertThat(store.progress(MAIN, table(0)).counts().discarded()).isPositive();
      assertThat(store.drain(MAIN, table(9))).hasSize(10);
    }
  }

  @Test
  void whileNoFileCanBeRewrittenSendersAreRefusedAndTheBacklogStays() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, DROPPING, false)) {
      store.queue().prioritize(new Priorities(Map.of("alarms", Priority.HIGH), null), null);
      Path obstacle =
          Files.createDirectories(directory.resolve("db/" + RocksDatabase.SEGMENT_DRAFT + "/x"));
      int taken = 0;
      while (store.offer(table(1), store.envelope("", MAIN), BYTES) == null) {
        store.append(table(0), store.envelope("alarms", MAIN), 1, 10);
        assertThat(++taken).isLessThan(400);
      }
      assertThat(store.counts(MAIN).discarded()).isLessThan(taken / 10);

      Files.delete(obstacle);
      store.rest();
      assertThat(store.offer(table(1), store.envelope("", MAIN), BYTES)).isNull();
    }
  }

  private static List<Change> note(List<Change> changes, List<Change.Discard> told) {
    for (Change change : changes) {
      if (change instanceof Change.Discard discard) {
        told.add(discard);
      }
    }
    return changes;
  }
}

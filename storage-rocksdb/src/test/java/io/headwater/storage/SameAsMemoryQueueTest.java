package io.headwater.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestQueue;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the same random writes to RocksDB's queue and to the one that the core's tests run on. */
class SameAsMemoryQueueTest {
  private static final List<String> DESTINATIONS = List.of("main", "copy");
  private static final List<String> ROUTES = List.of("alarms", "readings");
  private static final List<TableName> TABLES =
      List.of(new TableName("a.b.one"), new TableName("a.b.two"));

  private final MemoryFixture memory = new MemoryFixture(DESTINATIONS);
  private Random random;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void bothQueuesGiveTheSameAnswers(long seed, @TempDir Path directory) throws IOException {
    random = new Random(seed);
    try (QueueFixture rocks = new QueueFixture(directory, QueueSettings.DEFAULTS, DESTINATIONS)) {
      List<Change> earlier = new ArrayList<>();
      for (int step = 1; step <= 300; step++) {
        // A repeat is a write that was counted before others changed the queue.
        Change change = step > 1 && random.nextInt(8) == 0 ? pick(earlier) : nextChange();
        earlier.add(change);
        // With side state beside it, a cursor does not wait for another commit.
        byte[] value = random.nextBoolean() ? null : new byte[] {(byte) step};
        List<Change> write = List.of(change, new Change.SetState("test", "k" + step % 5, value));

        assertThat(outcome(rocks, write))
            .as("step %d: %s", step, change)
            .isEqualTo(outcome(memory, write));
        if (step % 100 == 0) {
          rocks.restart();
          memory.restart();
          assertThat(contents(rocks)).usingRecursiveComparison().isEqualTo(contents(memory));
        }
      }
    }
  }

  private Change nextChange() {
    TableName table = pick(TABLES);
    Envelope envelope =
        random.nextBoolean()
            ? memory.routed(pick(ROUTES))
            : memory.routed(pick(ROUTES), pick(DESTINATIONS));
    List<FiledDeadLetter> letters = memory.filedLetters();
    int kind = random.nextInt(20);
    if (kind == 0) {
      RecordId id = new RecordId(new UUID(1, 1), random.nextInt(1000));
      return new Change.AddDeadLetter(
          new DeadLetter(
              id,
              envelope,
              random.nextBoolean() ? table : null,
              0,
              new byte[1],
              DeadLetter.Cause.UNDECODABLE,
              "why"));
    } else if (kind == 1) {
      return new Change.Drop(table, envelope.routing(), 1 + random.nextInt(3));
    } else if (kind == 2 && !letters.isEmpty()) {
      // Never the newest, since a restart may give its number to another.
      FiledDeadLetter filed = letters.get(0);
      if (letters.size() > 1) {
        return random.nextBoolean()
            ? new Change.ReplayDeadLetter(filed)
            : new Change.PurgeDeadLetter(filed);
      }
    } else if (kind < 8) {
      String destination = pick(DESTINATIONS);
      TableProgress progress = memory.queue().progress(destination, table);
      if (progress.counts().queued() > 0) {
        return settlement(destination, progress);
      }
    }
    return TestQueue.enqueue(table, envelope, "{\"n\":" + random.nextInt() + "}");
  }

  /** Settles a few records: at the cursor, further on, or the alarms alone. */
  private Change settlement(String destination, TableProgress progress) {
    TableName table = progress.table();
    int kind = random.nextInt(6);
    Set<String> routes = kind == 0 ? Set.of("alarms") : Set.of();
    long first =
        Math.min(
            progress.lastSequence(), progress.cursor() + (kind == 0 ? 0 : random.nextInt(2) * 3));
    long last = Math.min(progress.lastSequence(), first + random.nextInt(5));
    SequenceRange range = new SequenceRange(first, last);
    List<QueuedRecord> own =
        memory.queue().read(table, first, (int) range.size(), Long.MAX_VALUE).stream()
            .filter(
                record ->
                    record.envelope().routing().isFor(memory.queue().destinationKey(destination)))
            .filter(
                record -> routes.isEmpty() || routes.contains(record.envelope().routing().route()))
            .filter(record -> !progress.hasPassed(record))
            .toList();
    long others = range.size() - own.size();
    if (kind == 1) {
      return new Change.Discard(
          destination,
          table,
          range,
          random.nextBoolean() ? others : Change.Discard.UNKNOWN,
          DiscardReason.CLEARED);
    }
    if (kind == 2) {
      return new Change.Withdraw(destination, table, range, others, pick(TABLES));
    }
    List<DeadLetter> rejected =
        own.stream()
            .filter(record -> random.nextInt(4) == 0)
            .map(
                bad ->
                    new DeadLetter(
                        bad.id(),
                        bad.envelope(),
                        table,
                        bad.sequence(),
                        bad.payload(),
                        DeadLetter.Cause.REJECTED,
                        "why"))
            .toList();
    return new Change.Deliver(destination, table, range, others, rejected, routes);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** A write's answer, and each destination's progress after it. */
  private static List<Object> outcome(TestQueue store, List<Change> write) {
    Object answer =
        store
            .queue()
            .write(write)
            .handle((first, failure) -> failure == null ? first : Refusal.from(failure).kind())
            .join();
    return List.of(answer, DESTINATIONS.stream().map(store.queue()::progress).toList());
  }

  /** The dead letters, the side state, and the records that each destination waits for. */
  private static List<Object> contents(TestQueue store) throws IOException {
    List<Object> contents =
        new ArrayList<>(List.of(store.filedLetters(), store.queue().state("test")));
    for (String destination : DESTINATIONS) {
      String key = store.queue().destinationKey(destination);
      for (TableName table : TABLES) {
        TableProgress progress = store.queue().progress(destination, table);
        contents.add(
            store.records(table.name()).stream()
                .filter(
                    record -> record.envelope().routing().isFor(key) && !progress.hasPassed(record))
                .toList());
      }
    }
    return contents;
  }
}

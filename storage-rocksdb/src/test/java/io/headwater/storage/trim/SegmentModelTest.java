package io.headwater.storage.trim;

import static io.headwater.storage.SteppedQueue.COPY;
import static io.headwater.storage.SteppedQueue.MAIN;
import static io.headwater.storage.SteppedQueue.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.text.Sizes;
import io.headwater.storage.DamageRig;
import io.headwater.storage.SteppedQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random appends, deliveries, restarts and salvages against plain lists, while segments are sealed,
 * rewritten and merged. {@code -Dsegment.seeds=200} runs more.
 */
@Tag("slow")
class SegmentModelTest {
  private static final List<List<String>> AUDIENCES =
      List.of(List.of(), List.of(MAIN), List.of(MAIN), List.of(COPY));

  private final Map<String, TreeSet<Long>> waiting = new HashMap<>();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("segment.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachDestinationGetsItsOwnRecordsOnce(int seed, @TempDir Path directory) throws IOException {
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    try (SteppedQueue store = new SteppedQueue(directory, 8 * Sizes.MB)) {
      for (int step = 0; step < 400; step++) {
        TableName table = table(random.nextInt(3));
        int action = random.nextInt(100);
        if (action < 50) {
          append(store, table, random);
        } else if (action < 78) {
          String destination = random.nextInt(6) == 0 ? COPY : MAIN;
          for (long sequence : store.deliver(destination, table, 1 + random.nextInt(150))) {
            assertThat(waitingFor(destination, table).pollFirst()).isEqualTo(sequence);
          }
        } else if (action < 82) {
          clearSome(store, table, random);
        } else if (action < 96) {
          store.pass(random.nextInt(9));
        } else {
          store.close();
          if (action == 99) {
            Files.delete(directory.resolve("db/CURRENT"));
          }
          store.open();
        }
      }
      for (String destination : List.of(COPY, MAIN)) {
        for (int number = 0; number < 3; number++) {
          assertThat(store.drain(destination, table(number)))
              .containsExactlyElementsOf(waitingFor(destination, table(number)));
          assertThat(store.progress(destination, table(number)).discards())
              .doesNotContainKey(DiscardReason.DAMAGED_DISK);
        }
        store.rest();
      }
      assertThat(store.queue().incidents())
          .allMatch(incident -> incident.damage().startsWith("CURRENT"));
      assertThat(store.queue().usedBytes()).isLessThan(600 * Sizes.KB);
    }
  }

  private void append(SteppedQueue store, TableName table, Random random) {
    List<String> audience = AUDIENCES.get(random.nextInt(AUDIENCES.size()));
    long before = store.progress(MAIN, table).lastSequence();
    int records = 1 + random.nextInt(40);
    Envelope envelope = store.envelope("", audience.toArray(String[]::new));
    store.append(table, envelope, records, 8 + random.nextInt(1500));
    for (String destination : audience.isEmpty() ? List.of(MAIN, COPY) : audience) {
      waitingFor(destination, table).addAll(DamageRig.sequences(before + 1, before + records));
    }
  }

  /** Anywhere in the backlog, and with the others' records left to the store to count. */
  private void clearSome(SteppedQueue store, TableName table, Random random) {
    long last = store.progress(COPY, table).lastSequence();
    if (last > 0) {
      long first = 1 + random.nextLong(last);
      SequenceRange range = new SequenceRange(first, Math.min(last, first + random.nextInt(200)));
      Change clear =
          new Change.Discard(COPY, table, range, Change.Discard.UNKNOWN, DiscardReason.CLEARED);
      store.queue().write(List.of(clear)).join();
      waitingFor(COPY, table).subSet(range.first(), range.last() + 1).clear();
      assertThat(store.progress(COPY, table).counts().queued())
          .isEqualTo(waitingFor(COPY, table).size());
    }
  }

  private TreeSet<Long> waitingFor(String destination, TableName table) {
    return waiting.computeIfAbsent(destination + table, unused -> new TreeSet<>());
  }
}

package io.headwater.system.year;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Knows every acknowledged record by its number, and finds out what became of each. */
final class Audit {
  /** The sets have this size from the start, so that they do not count as growth of the heap. */
  static final int MOST_RECORDS = 1 << 23;

  /** Records for the second destination, whose numbers and sequences rise together. */
  private record Run(TableName table, long firstSequence, int firstNumber, int count) {}

  private final SimulatedGateway gateway;
  private final BitSet acknowledged = new BitSet(MOST_RECORDS);
  private final BitSet forSecond = new BitSet(MOST_RECORDS);
  private final BitSet mayStayLetters = new BitSet(MOST_RECORDS);
  private final BitSet reportedDropped = new BitSet(MOST_RECORDS);
  private final Queue<Change.Discard> drops = new ConcurrentLinkedQueue<>();
  private List<Run> runs = new ArrayList<>();

  Audit(SimulatedGateway gateway) {
    this.gateway = gateway;
    gateway.observe(
        change -> {
          if (change instanceof Change.Discard drop && drop.reason() == DiscardReason.OVERWRITTEN) {
            drops.add(drop);
          }
        });
  }

  /** {@code mustArrive} unless the sender itself is to blame for a dead letter. */
  void acknowledged(int number, boolean mustArrive) {
    acknowledged.set(number);
    mayStayLetters.set(number, !mustArrive);
  }

  void alsoForSecond(TableName table, long firstSequence, int firstNumber, int count) {
    forSecond.set(firstNumber, firstNumber + count);
    runs.add(new Run(table, firstSequence, firstNumber, count));
  }

  long acknowledgedRecords() {
    return acknowledged.cardinality();
  }

  /** Call it when nothing is queued. */
  void check() throws IOException {
    assertThat(gateway.queue().incidents()).as("the store reports damage").isEmpty();
    assertThat(gateway.main.wrongRows + gateway.second.wrongRows).as("rows are wrong").isZero();
    BitSet undelivered = without(acknowledged, gateway.main.delivered);
    requireNone(without(undelivered, deadLetters()), "acknowledged records are lost");
    requireNone(without(undelivered, mayStayLetters), "good records stay dead letters");
    assertThat(gateway.counts(gateway.main).discarded()).as("main counts discards").isZero();

    noteDrops();
    BitSet missed = without(forSecond, gateway.second.delivered);
    requireNone(without(missed, reportedDropped), "records for second are lost unreported");
    assertThat(gateway.counts(gateway.second).discarded())
        .as("records for second are dropped uncounted")
        .isGreaterThanOrEqualTo(missed.cardinality());
  }

  private void noteDrops() {
    for (Change.Discard drop = drops.poll(); drop != null; drop = drops.poll()) {
      for (Run run : runs) {
        long from = Math.max(0, drop.range().first() - run.firstSequence());
        long to = Math.min(run.count(), drop.range().last() + 1 - run.firstSequence());
        if (run.table().equals(drop.table()) && from < to) {
          reportedDropped.set(run.firstNumber() + (int) from, run.firstNumber() + (int) to);
        }
      }
    }
    runs = new ArrayList<>();
  }

  private BitSet deadLetters() throws IOException {
    BitSet numbers = new BitSet();
    for (long after = 0; ; ) {
      List<FiledDeadLetter> page = gateway.queue().deadLetters(after, 1000, Sizes.MB);
      if (page.isEmpty()) {
        return numbers;
      }
      page.forEach(filed -> numbers.set(RecordText.numberOf(filed.letter().payload())));
      after = page.get(page.size() - 1).number();
    }
  }

  private static BitSet without(BitSet all, BitSet some) {
    BitSet rest = (BitSet) all.clone();
    rest.andNot(some);
    return rest;
  }

  private static void requireNone(BitSet numbers, String what) {
    if (!numbers.isEmpty()) {
      throw new AssertionError(
          "%d %s, from number %d".formatted(numbers.cardinality(), what, numbers.nextSetBit(0)));
    }
  }
}

package io.headwater.core.testing;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One destination's progress with one table of a {@link MemoryStore}. Immutable. */
record MemoryAccount(
    SequenceSet settled,
    Map<String, Long> ahead,
    RecordCounts counts,
    Map<DiscardReason, Long> discards) {
  static final MemoryAccount EMPTY =
      new MemoryAccount(SequenceSet.EMPTY, Map.of(), RecordCounts.ZERO, Map.of());

  TableProgress progress(@Nullable TableName table, long lastSequence) {
    return new TableProgress(table, lastSequence, settled, counts, discards, ahead);
  }

  boolean hasPassed(long sequence, Envelope envelope) {
    return settled.contains(sequence)
        || sequence <= ahead.getOrDefault(envelope.routing().route(), 0L);
  }

  /** Counts records as accepted and queued, or with a negative number takes them back. */
  MemoryAccount accept(long records) {
    return plus(new RecordCounts(records, 0, records, 0, 0));
  }

  MemoryAccount deliver(long records) {
    return plus(new RecordCounts(0, records, -records, 0, 0));
  }

  /** Counts queued records as dead letters, or with a negative number as queued again. */
  MemoryAccount reject(long records) {
    return plus(new RecordCounts(0, 0, -records, records, 0));
  }

  MemoryAccount discard(DiscardReason reason, long records) {
    Map<DiscardReason, Long> more = new HashMap<>(discards);
    more.merge(reason, records, Long::sum);
    more.remove(reason, 0L);
    return new MemoryAccount(settled, ahead, counts, Map.copyOf(more))
        .plus(new RecordCounts(0, 0, -records, 0, records));
  }

  /** Moves these routes past a range, or all routes if none is named. */
  MemoryAccount pass(SequenceRange range, Set<String> routes) {
    SequenceSet passed = routes.isEmpty() ? settled.with(range) : settled;
    Map<String, Long> moved = new HashMap<>(ahead);
    routes.forEach(route -> moved.merge(route, range.last(), Math::max));
    moved.values().removeIf(last -> last < passed.nextMissing(1));
    return new MemoryAccount(passed, Map.copyOf(moved), counts, discards);
  }

  /** With none of its own records left, a destination has settled all. */
  MemoryAccount catchUp(long lastSequence) {
    return counts.queued() == 0 && lastSequence > 0
        ? pass(new SequenceRange(1, lastSequence), Set.of())
        : this;
  }

  private MemoryAccount plus(RecordCounts added) {
    return new MemoryAccount(settled, ahead, counts.plus(added), discards);
  }
}

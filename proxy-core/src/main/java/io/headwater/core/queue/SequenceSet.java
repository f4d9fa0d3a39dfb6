package io.headwater.core.queue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * An immutable set of sequences.
 *
 * @param ranges ascending, and with a gap between any two
 */
public record SequenceSet(List<SequenceRange> ranges) {
  public static final SequenceSet EMPTY = new SequenceSet(List.of());

  public SequenceSet with(SequenceRange added) {
    List<SequenceRange> merged = new ArrayList<>(ranges.size() + 1);
    long first = added.first();
    long last = added.last();
    for (SequenceRange range : ranges) {
      if (range.last() + 1 < added.first() || range.first() > added.last() + 1) {
        merged.add(range);
      } else {
        first = Math.min(first, range.first());
        last = Math.max(last, range.last());
      }
    }
    merged.add(new SequenceRange(first, last));
    merged.sort(Comparator.comparingLong(SequenceRange::first));
    return new SequenceSet(List.copyOf(merged));
  }

  /** The first sequence at or after {@code from} that is not in the set. */
  public long nextMissing(long from) {
    for (SequenceRange range : ranges) {
      if (range.first() <= from && from <= range.last()) {
        return range.last() + 1;
      }
    }
    return from;
  }

  /** The first sequence after a missing one that is in the set, or {@code Long.MAX_VALUE}. */
  public long nextPresent(long missing) {
    for (SequenceRange range : ranges) {
      if (range.first() > missing) {
        return range.first();
      }
    }
    return Long.MAX_VALUE;
  }

  public boolean contains(long sequence) {
    return nextMissing(sequence) != sequence;
  }

  public long size() {
    long size = 0;
    for (SequenceRange range : ranges) {
      size += range.size();
    }
    return size;
  }
}

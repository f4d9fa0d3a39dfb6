package io.headwater.core.queue;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * An immutable set of sequences.
 *
 * @param ranges ascending, and with a gap between any two
 */
public record SequenceSet(List<SequenceRange> ranges) {
  public static final SequenceSet EMPTY = new SequenceSet(List.of());

  /** The union of ranges, which may overlap and come in any order. */
  public static SequenceSet union(Collection<SequenceRange> ranges) {
    List<SequenceRange> sorted = new ArrayList<>(ranges);
    sorted.sort(Comparator.comparingLong(SequenceRange::first));
    List<SequenceRange> merged = new ArrayList<>(sorted.size());
    for (SequenceRange range : sorted) {
      SequenceRange before = merged.isEmpty() ? null : merged.get(merged.size() - 1);
      if (before == null || before.last() + 1 < range.first()) {
        merged.add(range);
      } else if (before.last() < range.last()) {
        merged.set(merged.size() - 1, new SequenceRange(before.first(), range.last()));
      }
    }
    return new SequenceSet(List.copyOf(merged));
  }

  public SequenceSet with(SequenceRange added) {
    List<SequenceRange> all = new ArrayList<>(ranges);
    all.add(added);
    return union(all);
  }

  /** The parts of a range that are not in the set, in order. */
  public List<SequenceRange> gapsIn(SequenceRange range) {
    List<SequenceRange> gaps = new ArrayList<>();
    for (long first = nextMissing(range.first()); first <= range.last(); ) {
      long last = Math.min(range.last(), nextPresent(first) - 1);
      gaps.add(new SequenceRange(first, last));
      first = nextMissing(last + 1);
    }
    return gaps;
  }

  public boolean overlaps(SequenceRange other) {
    return contains(other.first()) || nextPresent(other.first()) <= other.last();
  }

  /** The highest sequence, or 0 if the set is empty. */
  public long last() {
    return ranges.isEmpty() ? 0 : ranges.get(ranges.size() - 1).last();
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

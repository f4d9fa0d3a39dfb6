package io.headwater.core.queue;

import io.headwater.core.model.Priority;
import java.util.Set;

/**
 * How the records that a destination waits for in one table divide by priority. It comes from an
 * index of ranges, so it may name sequences that hold no such record, but it leaves none out.
 *
 * @param highRoutes the routes of the high records
 * @param high the ranges in which those lie
 * @param firstLower no normal or low record lies before it; {@link #NOWHERE} if there is none
 * @param lower low if all that are not high are low, and else normal
 */
public record PriorityMix(
    Set<String> highRoutes, SequenceSet high, long firstLower, Priority lower) {
  public static final long NOWHERE = Long.MAX_VALUE;
  public static final PriorityMix ALL_NORMAL =
      new PriorityMix(Set.of(), SequenceSet.EMPTY, 1, Priority.NORMAL);

  /** The first unsettled sequence from {@code from} that may be high, or {@link #NOWHERE}. */
  public long nextHigh(long from, SequenceSet settled) {
    for (SequenceRange range : high.ranges()) {
      if (range.last() >= from) {
        long first = settled.nextMissing(Math.max(from, range.first()));
        if (first <= range.last()) {
          return first;
        }
      }
    }
    return NOWHERE;
  }

  /** The sequence of the newest high-priority record, or 0. */
  public long lastHigh() {
    return high.last();
  }

  /** Whether a lower record may wait ahead of a high one. */
  public boolean hasHighBehindLower() {
    return lastHigh() >= firstLower;
  }
}

package io.headwater.core.forward.priority;

import io.headwater.core.forward.batch.BatchReader.RecordFilter;
import io.headwater.core.model.Priority;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.TableProgress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of a table's queue that one lane sends, and how far the lane has got. The front lane has
 * the whole table, until it leaves old records to the backlog lane. The urgent lane takes the high
 * records out of both, as {@link PrioritySplit} says.
 */
public final class LaneCursor {
  /** Up to this many new records stay in the front lane: they came just before its open. */
  private static final int MAX_KEPT_IN_FRONT = 100;

  /** Past this many settled ranges, order is strict again, since each backlog adds a range. */
  private static final int MAX_RANGES = 32;

  private final PrioritySplit split;
  private final boolean isUrgent;
  private Priority priority = Priority.NORMAL;
  private long firstUnconfirmed = 1;
  private long firstUnsent = 1;

  /** The last sequence of the lane's part. Only the backlog lane's part has an end. */
  long last;

  LaneCursor(PrioritySplit split, boolean isUrgent, long last) {
    this.split = split;
    this.isUrgent = isUrgent;
    this.last = last;
  }

  /** The priority of the last range from {@link #unsent}. A high range has only high rows. */
  public Priority priority() {
    return priority;
  }

  /** The routes whose records the lane sends; empty for all. */
  public Set<String> routes() {
    return isUrgent ? split.highRoutes() : Set.of();
  }

  /** The next batch's filter. A search for a bad row halves ranges, so it does not read on. */
  public RecordFilter filter(TableProgress progress, boolean isProbe, boolean isSearching) {
    boolean isSparse = isUrgent || !progress.ahead().isEmpty();
    return new RecordFilter(
        progress, isProbe ? Set.of() : routes(), isSparse && !isProbe && !isSearching);
  }

  /** Whether the lane must wait, since another lane has a part of this range in flight. */
  public boolean mustWaitWith(SequenceRange unsent) {
    return isUrgent && split.isSentInOrder(unsent);
  }

  /** Whether the lane, whose part begins at {@code start}, has sent any of an unsettled range. */
  boolean hasSent(SequenceRange range, long start) {
    long first = Math.max(start, range.first());
    return first <= Math.min(last, range.last()) && first < firstUnsent;
  }

  /** The sequence of the newest high-priority record that waits in the table, or 0. */
  public long lastHigh() {
    return split.lastHigh();
  }

  public boolean isBacklog() {
    return last != Long.MAX_VALUE;
  }

  public long firstUnconfirmed() {
    return firstUnconfirmed;
  }

  /** The next range to send, or null. */
  public @Nullable SequenceRange unsent(TableProgress progress) {
    split.update(progress);
    if (isUrgent) {
      priority = Priority.HIGH;
      return split.urgentFrom(firstUnsent, progress);
    }
    SequenceRange next = unsettled(progress);
    if (next == null) {
      return null;
    }
    priority = split.priorityInOrder(firstUnsent, last, progress);
    long end = Math.min(next.last(), split.endInOrder(firstUnsent, priority, progress) - 1);
    return firstUnsent > end ? null : new SequenceRange(firstUnsent, end);
  }

  private @Nullable SequenceRange unsettled(TableProgress progress) {
    firstUnsent = progress.settled().nextMissing(firstUnsent);
    long end = Math.min(lastOf(progress), progress.settled().nextPresent(firstUnsent) - 1);
    return firstUnsent > end ? null : new SequenceRange(firstUnsent, end);
  }

  /** The newest record in the lane's part. */
  public long lastOf(TableProgress progress) {
    return Math.min(last, progress.lastSequence());
  }

  public void sent(SequenceRange range) {
    firstUnsent = Math.max(firstUnsent, range.last() + 1);
  }

  public void confirmed(SequenceRange range) {
    firstUnconfirmed = range.last() + 1;
  }

  public void rewind() {
    firstUnsent = firstUnconfirmed;
  }

  /** Moves back to the table's first record. No batch may be in flight or unsaved. */
  void restart() {
    firstUnconfirmed = 1;
    firstUnsent = 1;
  }

  /** Leaves all but the newest records to the backlog lane. Nothing may be in flight or unsaved. */
  public void leaveBacklogBehind(TableProgress progress) {
    SequenceRange waiting = isUrgent || isBacklog() ? null : unsettled(progress);
    if (waiting == null || progress.settled().ranges().size() >= MAX_RANGES) {
      return;
    }
    long waitingRecords = progress.lastSequence() + 1 - waiting.first();
    long kept = Math.max(1, Math.min(MAX_KEPT_IN_FRONT, waitingRecords / 10));
    firstUnconfirmed = progress.lastSequence() + 1 - kept;
    firstUnsent = firstUnconfirmed;
    split.backlog.last = firstUnconfirmed - 1;
  }
}

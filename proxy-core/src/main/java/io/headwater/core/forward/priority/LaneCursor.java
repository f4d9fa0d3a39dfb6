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
  /** The newest records stay in front: they came while the stream was about to open. */
  private static final int MAX_KEPT_IN_FRONT = 100;

  /** Each backlog left behind is a range in the ledger. Past this many, order is strict again. */
  private static final int MAX_RANGES = 32;

  private final PrioritySplit split;
  private final boolean isUrgent;
  private Priority priority = Priority.NORMAL;
  private long firstUnconfirmed = 1;
  private long firstUnsent = 1;

  /** Where the lane's part ends. Only the backlog lane's has an end. */
  long last;

  LaneCursor(PrioritySplit split, boolean isUrgent, long last) {
    this.split = split;
    this.isUrgent = isUrgent;
    this.last = last;
  }

  /** The priority of the last range that {@link #unsent} gave. A high range has only high rows. */
  public Priority priority() {
    return priority;
  }

  /** The routes whose records the lane sends; empty for all. */
  public Set<String> routes() {
    return isUrgent ? split.highRoutes() : Set.of();
  }

  /** Which records the next batch takes. A search for a bad row halves ranges, and not rows. */
  public RecordFilter filter(TableProgress progress, boolean isProbe, boolean isSearching) {
    boolean isSparse = isUrgent || !progress.ahead().isEmpty();
    return new RecordFilter(
        progress, isProbe ? Set.of() : routes(), isSparse && !isProbe && !isSearching);
  }

  /** Whether the lane must wait, since another has a part of its next range in flight. */
  public boolean mustWaitWith(SequenceRange unsent) {
    return isUrgent && split.isSentInOrder(unsent);
  }

  /** Whether the lane, whose part begins at {@code start}, has sent any of an unsettled range. */
  boolean hasSent(SequenceRange range, long start) {
    long first = Math.max(start, range.first());
    return first <= Math.min(last, range.last()) && first < firstUnsent;
  }

  /** The newest high record that waits in the table, or 0. */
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

  /** Looks at the whole table again. Nothing may be in flight or unsaved. */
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

package io.headwater.core.forward;

import io.headwater.core.queue.Progress;
import io.headwater.core.queue.SequenceRange;
import org.jspecify.annotations.Nullable;

/**
 * The part of a table's queue that one lane answers for, and how far it has got. The lane in front
 * has all of it, until it leaves a backlog to a second lane behind it.
 */
final class Span {
  /** The newest records stay in front: they came while the stream was about to open. */
  private static final int MAX_KEPT_IN_FRONT = 100;

  /** Each backlog left behind is a range in the ledger. Past this many, order is strict again. */
  private static final int MAX_RANGES = 32;

  private long firstUnconfirmed = 1;
  private long firstUnsent = 1;
  private long last;

  private Span(long last) {
    this.last = last;
  }

  static Span front() {
    return new Span(Long.MAX_VALUE);
  }

  static Span behind() {
    return new Span(0);
  }

  boolean isBehind() {
    return last != Long.MAX_VALUE;
  }

  long firstUnconfirmed() {
    return firstUnconfirmed;
  }

  /** The next stretch to send, or null. */
  @Nullable SequenceRange unsent(Progress progress) {
    firstUnsent = progress.settled().nextMissing(firstUnsent);
    long end = Math.min(lastOf(progress), progress.settled().nextPresent(firstUnsent) - 1);
    return firstUnsent > end ? null : new SequenceRange(firstUnsent, end);
  }

  /** The newest record that it answers for. */
  long lastOf(Progress progress) {
    return Math.min(last, progress.lastSequence());
  }

  void sent(SequenceRange range) {
    firstUnsent = Math.max(firstUnsent, range.last() + 1);
  }

  void confirmed(SequenceRange range) {
    firstUnconfirmed = range.last() + 1;
  }

  void rewind() {
    firstUnsent = firstUnconfirmed;
  }

  /** Leaves all but the newest records to the span behind. Nothing may be in flight or unsaved. */
  void leaveBacklogTo(Span behind, Progress progress) {
    SequenceRange waiting = unsent(progress);
    if (waiting == null || progress.settled().ranges().size() >= MAX_RANGES) {
      return;
    }
    long kept =
        Math.max(
            1, Math.min(MAX_KEPT_IN_FRONT, (progress.lastSequence() + 1 - waiting.first()) / 10));
    firstUnconfirmed = progress.lastSequence() + 1 - kept;
    firstUnsent = firstUnconfirmed;
    behind.last = firstUnconfirmed - 1;
  }
}

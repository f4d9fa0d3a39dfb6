package io.headwater.core.forward.badrows;

import java.util.concurrent.TimeUnit;

/**
 * Learns whether a server answers in order, so that a batch gets its ack even if the next batch
 * ends the stream. A server that rejects sooner than it acknowledges does not, and may store the
 * batch all the same. A server that rejects as slowly as it acknowledges is trusted until it first
 * drops an ack.
 */
final class AckOrderDetector {
  /** Answers quicker than this are mostly noise, and make overlapping sends not worthwhile. */
  private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private static final double AS_SLOW = 0.95;
  private static final long UNKNOWN = Long.MAX_VALUE;

  private long quickestAckNanos = UNKNOWN;
  private long quickestRejectionNanos = UNKNOWN;

  /** The last sequence of a batch that got no ack, until a bad row in it is found; or 0. */
  private long unexplainedEnd;

  boolean acksInOrder() {
    return unexplainedEnd == 0
        && quickestRejectionNanos != UNKNOWN
        && quickestRejectionNanos >= SLOW_NANOS
        && quickestRejectionNanos >= AS_SLOW * quickestAckNanos;
  }

  void acknowledged(long tookNanos) {
    quickestAckNanos = Math.min(quickestAckNanos, tookNanos);
  }

  void rejected(long tookNanos) {
    quickestRejectionNanos = Math.min(quickestRejectionNanos, tookNanos);
  }

  /** Notes that the batch ending at this sequence failed together with the suspect behind it. */
  void missedAck(long last) {
    unexplainedEnd = last;
  }

  void found(long badRow) {
    if (badRow <= unexplainedEnd) {
      unexplainedEnd = 0;
    }
  }
}

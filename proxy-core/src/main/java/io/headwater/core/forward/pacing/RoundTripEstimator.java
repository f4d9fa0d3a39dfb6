package io.headwater.core.forward.pacing;

/**
 * Estimates how long an ack takes when nothing waits for the link, the server's own time included.
 *
 * <p>On a full link, a server that has slowed looks the same as a link that has, yet the one needs
 * a larger window and the other a smaller. So from time to time, and after a very late ack, the
 * pacer lets the link's queue run empty and times a batch.
 */
final class RoundTripEstimator {
  /** The round trips between two timings, since each timing idles the link for up to one. */
  private static final int TRIPS_IN_A_PERIOD = 8;

  private final long ackTimeoutNanos;
  private long nanos;
  private long lastTimingNanos;
  private long timedAtNanos;
  private boolean isTiming;

  RoundTripEstimator(long ackTimeoutNanos) {
    this.ackTimeoutNanos = ackTimeoutNanos;
  }

  /** The estimated round trip, or 0 before the first ack. */
  long nanos() {
    return nanos;
  }

  /** Whether a timing is under way, for which the link's queue must be kept empty. */
  boolean isTiming() {
    return isTiming;
  }

  /** Learns from an ack. {@code wasTimed} says that its batch left while {@link #isTiming}. */
  void acknowledged(long tookNanos, boolean wasTimed, long nowNanos) {
    if (nanos == 0) {
      nanos = tookNanos;
      timedAtNanos = nowNanos;
    } else if (wasTimed && isTiming) {
      // One slow ack may have met a stall, so a steep rise counts only when it is seen twice.
      nanos = Math.max(2 * nanos, lastTimingNanos);
      lastTimingNanos = tookNanos;
      timedAtNanos = nowNanos;
      isTiming = false;
    }
    nanos = Math.min(nanos, tookNanos);
  }

  /** Begins a timing if one is due. Call it for the ack of a batch that filled the window. */
  void timeIfDue(long sentNanos, boolean wasLate) {
    long periodNanos = wasLate ? 0 : Math.max(ackTimeoutNanos, TRIPS_IN_A_PERIOD * nanos);
    isTiming |= sentNanos - timedAtNanos >= periodNanos;
  }
}

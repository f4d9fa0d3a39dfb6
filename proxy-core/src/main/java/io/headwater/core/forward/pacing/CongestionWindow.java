package io.headwater.core.forward.pacing;

import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.pacing.Pacer.Departure;
import io.headwater.core.text.Sizes;

/**
 * Decides how many bytes may be on the link: what it carries, at its measured speed, in a tenth of
 * the ack timeout, and less on a fast link. An ack then comes in time on any link that is alive,
 * and little is left to send twice when a stream is given up.
 */
final class CongestionWindow {
  /** The speed that is assumed until acks show more: 32 kbit/s. */
  private static final double FIRST_BYTES_A_NANO = 4000 / 1e9;

  private static final long SMALLEST_BYTES = 4L * Sizes.KB;

  /** The least window for a local destination, whose slow acks say nothing of a link. */
  private static final long SMALLEST_LOCAL_BYTES = 4L * Sizes.MB;

  /** A window for batches that compress well. A larger one would only mean more to resend. */
  private static final long LARGE_BYTES = 96L * Sizes.KB;

  /** A busy machine delays acks this long. Under a short timeout that would look like queueing. */
  private static final long JITTER_NANOS = 200_000_000;

  /** A round trip at most triples the window, since a policer lets a first burst through. */
  private static final int GROWTH = 2;

  /** Because of policers, quick acks justify at most this many times the bytes in flight. */
  private static final int MOST_TIMES_USED = 8;

  /** An ack is late when it takes this many times as long as the speed predicts. */
  private static final double LATE = 1.5;

  /** An ack is very late at this factor, which is more than a handshake's packets explain. */
  private static final double VERY_LATE = 2;

  private static final double RISE = 1.25;
  private static final int TRIPS_FOR_A_RISE = 4;

  private final long timeoutNanos;
  private final long smallestBytes;
  private final RoundTripEstimator roundTrip;
  private double bytesANano = FIRST_BYTES_A_NANO;
  private long periodStartNanos;
  private double bestOfPeriod;
  private double risenFrom;
  private long risingUntilNanos;

  CongestionWindow(ForwardContext context, RoundTripEstimator roundTrip) {
    boolean isOverUplink = context.destination().traits().isOverUplink();
    this.timeoutNanos = context.settings().ackTimeout().toNanos();
    this.smallestBytes = isOverUplink ? SMALLEST_BYTES : SMALLEST_LOCAL_BYTES;
    this.roundTrip = roundTrip;
    this.periodStartNanos = context.scheduler().nanos();
    this.risingUntilNanos = periodStartNanos;
  }

  long bytes() {
    long tripNanos = roundTrip.nanos();
    long ackNanos = Math.max(2 * tripNanos, JITTER_NANOS);
    long longNanos =
        Math.max(timeoutNanos / 10, Math.min(ackNanos, (timeoutNanos + tripNanos) / 2));
    long large = Math.max(LARGE_BYTES, bytesIn(Math.max(timeoutNanos / 60, 3 * tripNanos)));
    return Math.max(smallestBytes, Math.min(bytesIn(longNanos), large));
  }

  /** The window that holds no more than the link carries in this time. */
  long bytesWithin(long nanos) {
    return Math.max(smallestBytes, Math.min(bytes(), bytesIn(nanos)));
  }

  long nanosFor(long bytes) {
    return (long) (bytes / bytesANano);
  }

  /**
   * Learns from a batch's ack, and returns whether it was very late.
   *
   * @param confirmedBytes the bytes of all batches that were ever confirmed, this one's included
   */
  boolean confirmed(Departure batch, long tookNanos, long confirmedBytes, long nowNanos) {
    double rateOfAByte = bytesANano / bytes();
    double step = rateOfAByte * batch.bytes();
    double delivered = (double) (confirmedBytes - batch.confirmedBefore()) / tookNanos;
    // Acks that come in a bunch prove no more speed than the bytes in flight allow.
    double mostPerByte = Math.min(1.0 / tookNanos, MOST_TIMES_USED * rateOfAByte);
    double proved = Math.min(delivered, batch.inFlight() * mostPerByte);
    long windowNanos = nanosFor(Math.max(batch.window(), batch.inFlight()));
    long expectedNanos = Math.max(roundTrip.nanos() + nanosFor(batch.bytes()), windowNanos);
    bestOfPeriod = Math.max(bestOfPeriod, proved);
    if (proved > bytesANano) {
      bytesANano = Math.min(proved, bytesANano + GROWTH * step);
    } else if (tookNanos > LATE * expectedNanos) {
      bytesANano = Math.min(bytesANano, Math.max(delivered, bytesANano - step));
    }
    if (bytesANano >= RISE * risenFrom) {
      risenFrom = bytesANano;
      risingUntilNanos = nowNanos + TRIPS_FOR_A_RISE * roundTrip.nanos();
    }
    risenFrom = Math.min(risenFrom, bytesANano);
    return tookNanos > VERY_LATE * expectedNanos;
  }

  /** Whether the speed has risen by a quarter in the last few round trips. */
  boolean isRising(long nowNanos) {
    return nowNanos - risingUntilNanos < 0;
  }

  /** Forgets a speed that no ack has shown for an ack timeout, as the link may have changed. */
  void age(long nowNanos) {
    long periods = (nowNanos - periodStartNanos) / timeoutNanos;
    if (periods > 0) {
      double shown = periods == 1 ? bestOfPeriod : 0;
      bytesANano = Math.min(bytesANano, Math.max(FIRST_BYTES_A_NANO, shown));
      bestOfPeriod = 0;
      periodStartNanos = nowNanos;
    }
  }

  /** Goes back to the first speed, since a lost link may come back slower. */
  void restart() {
    bytesANano = Math.min(bytesANano, FIRST_BYTES_A_NANO);
    risenFrom = 0;
  }

  private long bytesIn(long nanos) {
    return (long) (bytesANano * nanos);
  }
}

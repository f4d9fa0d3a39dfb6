package io.headwater.core.forward.pacing;

import io.headwater.core.forward.context.ForwardSettings.DrainSettings;
import java.util.concurrent.TimeUnit;

/** Limits the rate of rows. No credit is saved up, so no burst follows a pause or a restart. */
final class DrainRateLimiter {
  private static final double NANOS_A_SECOND = 1e9;
  private static final int BATCHES_A_SECOND = 4;

  /** Slack, so that the time spent on reading a batch does not delay the next batch. */
  private static final long SLACK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final DrainSettings limits;
  private long readyNanos;

  DrainRateLimiter(DrainSettings limits, long nowNanos) {
    this.limits = limits;
    this.readyNanos = nowNanos;
  }

  int maxRecords() {
    return share(limits.recordsPerSecond());
  }

  int maxBytes() {
    return share(limits.bytesPerSecond());
  }

  /** When the next batch may go. */
  long readyNanos() {
    return readyNanos;
  }

  void sent(int rows, long bytes, long nowNanos) {
    long rowNanos = nanosFor(rows, limits.recordsPerSecond());
    long cost = Math.max(rowNanos, nanosFor(bytes, limits.bytesPerSecond()));
    readyNanos = nowNanos + Math.max(readyNanos - nowNanos, -SLACK_NANOS) + cost;
  }

  private static long nanosFor(long amount, long perSecond) {
    return perSecond == 0 ? 0 : (long) (amount * NANOS_A_SECOND / perSecond);
  }

  private static int share(long perSecond) {
    long share = perSecond == 0 ? Long.MAX_VALUE : Math.max(1, perSecond / BATCHES_A_SECOND);
    return (int) Math.min(Integer.MAX_VALUE, share);
  }
}

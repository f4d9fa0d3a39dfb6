package io.headwater.core.forward.schema;

import io.headwater.core.clock.Backoff;
import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Spaces the schema reads that one table's misfits cause. The pause doubles with each read, so a
 * rare misfit gets a read of its own and a steady stream of them shares one every few minutes.
 */
final class MisfitReadLimiter {
  /** The first pause, and also the longest pause for which records are held back. */
  private static final long FIRST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final Scheduler scheduler;
  private final long longestNanos;
  private final Runnable read;
  private final DeadlineTimer timer;
  private long pauseNanos;
  private long nextNanos;
  private boolean isReadPending;

  /** {@code read} starts a schema read in the background. */
  MisfitReadLimiter(Duration longest, Scheduler scheduler, Runnable read) {
    this.scheduler = scheduler;
    this.longestNanos = Math.min(LONGEST_PAUSE_NANOS, longest.toNanos());
    this.read = read;
    this.timer = new DeadlineTimer(scheduler, this::readIfPending);
    this.nextNanos = scheduler.nanos();
  }

  long nextNanos() {
    return nextNanos;
  }

  boolean isDue() {
    return scheduler.nanos() - nextNanos >= 0;
  }

  /** Whether the next read is too far off for records to wait for it. */
  boolean isPutOff() {
    return pauseNanos > FIRST_PAUSE_NANOS && !isDue();
  }

  /** Doubles the pause. Call it when a schema read for a misfit begins. */
  void began() {
    long nowNanos = scheduler.nanos();
    boolean wasCalm = nowNanos - nextNanos > longestNanos;
    long maxNanos = Math.max(FIRST_PAUSE_NANOS, longestNanos);
    pauseNanos = Backoff.doubled(wasCalm ? 0 : pauseNanos, FIRST_PAUSE_NANOS, maxNanos);
    nextNanos = nowNanos + pauseNanos;
    isReadPending = false;
  }

  /** Schedules a read for the pause's end, as a record was judged by a possibly old schema. */
  void readWhenDue() {
    isReadPending = true;
    readIfPending();
  }

  void reset() {
    pauseNanos = 0;
    nextNanos = scheduler.nanos();
    readIfPending();
  }

  private void readIfPending() {
    if (isReadPending && timer.isDue(nextNanos)) {
      began();
      read.run();
    }
  }
}

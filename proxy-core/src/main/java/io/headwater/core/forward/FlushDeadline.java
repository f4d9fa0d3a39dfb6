package io.headwater.core.forward;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** When a lane sends a batch that is not full. */
final class FlushDeadline {
  /** The time in which the dead letters that fit a new schema are back in the queue. */
  private static final long HEALING_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final LaneContext shared;
  private final Scheduler scheduler;
  private final Duration period;

  /** Empty while no record waits. */
  private OptionalLong dueNanos = OptionalLong.empty();

  FlushDeadline(LaneContext shared) {
    this.shared = shared;
    this.scheduler = shared.context().scheduler();
    this.period = shared.context().settings().flushPeriod();
  }

  /** Whether the waiting records go now. If not, the timer fires when they do. */
  boolean isDue(boolean isBatchFull, DeadlineTimer timer) {
    if (dueNanos.isEmpty()) {
      setIn(shared.pool().flushNanos(period));
    }
    return isBatchFull || shared.isDraining().getAsBoolean() || timer.isDue(dueNanos.getAsLong());
  }

  /** The records that wait have waited for something else already, and need no flush period. */
  void expire() {
    setIn(0);
  }

  /** Dead letters are about to return to the queue, and have waited long enough. */
  void awaitHealedLetters() {
    setIn(Math.min(HEALING_NANOS, period.toNanos()));
  }

  /** All records are sent, so the next one begins a new period. */
  void clear() {
    dueNanos = OptionalLong.empty();
  }

  private void setIn(long delayNanos) {
    dueNanos = OptionalLong.of(scheduler.nanos() + delayNanos);
  }
}

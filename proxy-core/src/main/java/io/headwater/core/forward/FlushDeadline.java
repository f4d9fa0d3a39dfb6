package io.headwater.core.forward;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** Decides when a lane sends a batch that is not full. */
final class FlushDeadline {
  /** The time that dead letters need to return to the queue after a schema has changed. */
  private static final long HEALING_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final LaneContext shared;
  private final Scheduler scheduler;
  private final Duration period;

  /** When the waiting records are due; empty while no record waits. */
  private OptionalLong dueNanos = OptionalLong.empty();

  FlushDeadline(LaneContext shared) {
    this.shared = shared;
    this.scheduler = shared.context().scheduler();
    this.period = shared.context().settings().flushPeriod();
  }

  /** Whether the waiting records are due. If not, the timer is set to fire when they are. */
  boolean isDue(boolean isBatchFull, DeadlineTimer timer) {
    if (dueNanos.isEmpty()) {
      setIn(shared.pool().flushNanos(period));
    }
    return isBatchFull || shared.isDraining().getAsBoolean() || timer.isDue(dueNanos.getAsLong());
  }

  /** Makes the waiting records due now, since they have already waited for something else. */
  void expire() {
    setIn(0);
  }

  /** Shortens the wait, since dead letters that have waited long are about to be requeued. */
  void awaitHealedLetters() {
    setIn(Math.min(HEALING_NANOS, period.toNanos()));
  }

  /** Clears the deadline once all records are sent, so that the next record starts a period. */
  void clear() {
    dueNanos = OptionalLong.empty();
  }

  private void setIn(long delayNanos) {
    dueNanos = OptionalLong.of(scheduler.nanos() + delayNanos);
  }
}

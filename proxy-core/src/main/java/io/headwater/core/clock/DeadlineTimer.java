package io.headwater.core.clock;

import org.jspecify.annotations.Nullable;

/** One timer that fires at the earliest deadline it was given. */
public final class DeadlineTimer {
  private final Scheduler scheduler;
  private final Runnable task;
  private Scheduler.@Nullable Timer timer;
  private long firesAtNanos;

  public DeadlineTimer(Scheduler scheduler, Runnable task) {
    this.scheduler = scheduler;
    this.task = task;
  }

  /** Whether the deadline has passed. If not, the timer is set to fire by the deadline. */
  public boolean isDue(long deadlineNanos) {
    boolean hasPassed = deadlineNanos - scheduler.nanos() <= 0;
    if (!hasPassed) {
      fireBy(deadlineNanos);
    }
    return hasPassed;
  }

  public void fireBy(long deadlineNanos) {
    if (timer != null) {
      if (deadlineNanos - firesAtNanos >= 0) {
        return;
      }
      timer.cancel();
    }
    firesAtNanos = deadlineNanos;
    timer = scheduler.after(Math.max(0, deadlineNanos - scheduler.nanos()), this::fire);
  }

  private void fire() {
    timer = null;
    task.run();
  }
}

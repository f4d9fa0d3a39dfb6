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

  /** Whether the deadline has passed. If not, the timer will fire by then. */
  public boolean isDue(long deadlineNanos) {
    long leftNanos = deadlineNanos - scheduler.nanos();
    if (leftNanos <= 0) {
      return true;
    }
    if (timer == null || deadlineNanos - firesAtNanos < 0) {
      cancel();
      firesAtNanos = deadlineNanos;
      timer =
          scheduler.after(
              leftNanos,
              () -> {
                timer = null;
                task.run();
              });
    }
    return false;
  }

  void cancel() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}

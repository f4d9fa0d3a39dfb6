package io.headwater.core.clock;

import org.jspecify.annotations.Nullable;

/** One timer that rings at the earliest deadline it was given. */
public final class DeadlineTimer {
  private final Scheduler scheduler;
  private final Runnable ring;
  private Scheduler.@Nullable Timer timer;
  private long ringsAtNanos;

  public DeadlineTimer(Scheduler scheduler, Runnable ring) {
    this.scheduler = scheduler;
    this.ring = ring;
  }

  /** Whether the deadline has passed. If not, the alarm will ring by then. */
  public boolean isDue(long deadlineNanos) {
    long leftNanos = deadlineNanos - scheduler.nanos();
    if (leftNanos <= 0) {
      return true;
    }
    if (timer == null || deadlineNanos - ringsAtNanos < 0) {
      cancel();
      ringsAtNanos = deadlineNanos;
      timer =
          scheduler.after(
              leftNanos,
              () -> {
                timer = null;
                ring.run();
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

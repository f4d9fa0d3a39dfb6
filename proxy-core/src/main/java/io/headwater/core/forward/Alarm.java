package io.headwater.core.forward;

import io.vertx.core.Vertx;
import java.util.concurrent.TimeUnit;

/** One timer that rings at the earliest deadline it was given. */
final class Alarm {
  private final Vertx vertx;
  private final Runnable ring;
  private long timer = -1;
  private long ringsAtNanos;

  Alarm(Vertx vertx, Runnable ring) {
    this.vertx = vertx;
    this.ring = ring;
  }

  /** Whether the deadline has passed. If not, the alarm will ring by then. */
  boolean isDue(long deadlineNanos) {
    long leftNanos = deadlineNanos - System.nanoTime();
    if (leftNanos <= 0) {
      return true;
    }
    if (timer < 0 || deadlineNanos - ringsAtNanos < 0) {
      vertx.cancelTimer(timer);
      ringsAtNanos = deadlineNanos;
      timer =
          vertx.setTimer(
              TimeUnit.NANOSECONDS.toMillis(leftNanos) + 1,
              id -> {
                timer = -1;
                ring.run();
              });
    }
    return false;
  }
}

package io.headwater.core.forward;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.destination.DeliveryFailure.Kind;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.priority.LaneCursor;
import io.headwater.core.model.Priority;

/** Lets a lane with high-priority records retry sooner and open first, unless it keeps failing. */
final class HighPriorityPolicy {
  /** One failure may be a reset. More may mean a broken table, which must not slow others. */
  private static final int MOST_FAILURES = 1;

  private final LaneCursor cursor;
  private final ForwardContext context;
  private int failures;
  private long lastHighAtFailure;
  private double jitter;

  HighPriorityPolicy(LaneCursor cursor, ForwardContext context) {
    this.cursor = cursor;
    this.context = context;
  }

  /** Whether the lane's stream may bypass the {@code OpenLimiter}, while others make room. */
  boolean mayOpenFirst() {
    return cursor.priority() == Priority.HIGH && failures <= MOST_FAILURES;
  }

  /**
   * Whether high-priority records have waited long enough after a link failure: a quarter of the
   * ack timeout, or a twelfth if a new one has come. If not, the timer is set to fire then.
   */
  boolean endsBackoff(long failedNanos, DeadlineTimer timer) {
    int share = cursor.lastHigh() > lastHighAtFailure ? 12 : 4;
    long waitNanos = context.settings().ackTimeout().toNanos() / share;
    return cursor.priority() == Priority.HIGH
        && timer.isDue(failedNanos + (long) (jitter * waitNanos));
  }

  void failed(Problem problem) {
    boolean isPassing = problem.kind() == Kind.PASSING;
    failures = isPassing ? Math.min(failures, MOST_FAILURES) + 1 : MOST_FAILURES + 1;
    lastHighAtFailure = cursor.lastHigh();
    jitter = context.scheduler().random().nextDouble(0.75, 1);
  }

  void confirmed() {
    failures = 0;
  }
}

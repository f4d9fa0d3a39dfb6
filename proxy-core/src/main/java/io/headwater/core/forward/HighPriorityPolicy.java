package io.headwater.core.forward;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.destination.DeliveryFailure.Kind;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.forward.priority.LaneCursor;
import io.headwater.core.model.Priority;
import java.time.Duration;
import java.util.Random;

/** Lets a lane with high records retry sooner and open first, unless it keeps failing. */
public final class HighPriorityPolicy {
  /** One failure may be a reset. After more the table may be broken, and must slow no other. */
  private static final int MOST_FAILURES = 1;

  private final LaneCursor cursor;
  private final long ackTimeoutNanos;

  private final Random random;
  private int failures;
  private long lastHighAtFailure;
  private double jitter;

  public HighPriorityPolicy(LaneCursor cursor, Duration ackTimeout, Random random) {
    this.random = random;
    this.cursor = cursor;
    this.ackTimeoutNanos = ackTimeout.toNanos();
  }

  /** Whether its stream may open past the {@code OpenLimiter}, while the others make room. */
  public boolean mayOpenFirst() {
    return cursor.priority() == Priority.HIGH && failures <= MOST_FAILURES;
  }

  /**
   * Whether a wait after the link failed has been long enough for high records: a quarter of the
   * ack timeout, or a twelfth once a new one has come. If not, the timer will fire when it has.
   */
  boolean endsBackoff(long failedNanos, DeadlineTimer timer) {
    long waitNanos = ackTimeoutNanos / (cursor.lastHigh() > lastHighAtFailure ? 12 : 4);
    return cursor.priority() == Priority.HIGH
        && timer.isDue(failedNanos + (long) (jitter * waitNanos));
  }

  public void failed(Problem problem) {
    boolean isPassing = problem.kind() == Kind.PASSING;
    failures = isPassing ? Math.min(failures, MOST_FAILURES) + 1 : MOST_FAILURES + 1;
    lastHighAtFailure = cursor.lastHigh();
    jitter = random.nextDouble(0.75, 1);
  }

  public void confirmed() {
    failures = 0;
  }
}

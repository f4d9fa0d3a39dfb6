package io.headwater.core.forward.priority;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.destination.DeliveryFailure.Kind;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.model.Priority;
import java.time.Duration;
import java.util.Random;

/** What a lane with high records may do after failures, which others may not. */
public final class HighPriorityPolicy {
  /** One failure may be a reset. After more the table may be broken, and must slow no other. */
  private static final int MOST_FAILURES = 1;

  private final LaneCursor span;
  private final long ackTimeoutNanos;

  private final Random random;
  private int failures;
  private long lastHighAtFailure;
  private double jitter;

  public HighPriorityPolicy(LaneCursor span, Duration ackTimeout, Random random) {
    this.random = random;
    this.span = span;
    this.ackTimeoutNanos = ackTimeout.toNanos();
  }

  /** Whether its stream may open past the {@code OpenLimiter}, while the others make room. */
  public boolean mayOpenFirst() {
    return span.priority() == Priority.HIGH && failures <= MOST_FAILURES;
  }

  /**
   * Whether a wait after the link failed has been long enough for high records: a quarter of the
   * ack timeout, or a twelfth once a new one has come. If not, the alarm will ring when it has.
   */
  public boolean endsBackoff(long failedNanos, DeadlineTimer alarm) {
    long waitNanos = ackTimeoutNanos / (span.lastHigh() > lastHighAtFailure ? 12 : 4);
    return span.priority() == Priority.HIGH
        && alarm.isDue(failedNanos + (long) (jitter * waitNanos));
  }

  public void failed(Problem problem) {
    boolean isPassing = problem.kind() == Kind.PASSING;
    failures = isPassing ? Math.min(failures, MOST_FAILURES) + 1 : MOST_FAILURES + 1;
    lastHighAtFailure = span.lastHigh();
    jitter = random.nextDouble(0.75, 1);
  }

  public void confirmed() {
    failures = 0;
  }
}

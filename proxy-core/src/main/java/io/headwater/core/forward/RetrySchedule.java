package io.headwater.core.forward;

import io.headwater.core.clock.Backoff;
import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.forward.RetryCoordinator.Group;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.context.ForwardSettings.RetryWaits;
import io.headwater.core.forward.schema.SchemaCache;
import io.headwater.core.model.TableName;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a lane that has failed tries again. An attempt on a dead link costs nothing, so
 * those stay quick. An attempt that the destination refuses costs a token and handshakes, so the
 * wait grows with the failure's age, and further if the table gets no new records. The wait also
 * grows if the endpoint cannot be reached while schemas can be read.
 */
final class RetrySchedule {
  /** No event signals that a wait may end early, so a lane polls this often per quick wait. */
  private static final int CHECKS_IN_A_QUICK_WAIT = 6;

  private static final int QUICK_WAITS_BEFORE_SHARING = 20;
  private static final int SETUP_AGE_TO_WAIT = 4;
  private static final int SERVICE_AGE_TO_WAIT = 10;
  private static final int QUIET_SERVICE_AGE_TO_WAIT = 2;
  private static final int FIRST_QUIET_WAITS_IN_A_FULL_ONE = 8;
  private static final double JITTER = 0.1;

  private enum Cause {
    LINK,
    SERVICE,
    SETUP;

    static Cause of(Problem problem) {
      return switch (problem) {
        case UNREACHABLE, TIMEOUT, ROTATED -> LINK;
        case TLS -> SETUP;
        default -> problem.kind() == DeliveryFailure.Kind.PASSING ? SERVICE : SETUP;
      };
    }
  }

  /**
   * The last failure.
   *
   * @param ageNanos how long its cause had lasted
   * @param accepted how many records the table had accepted until then
   */
  private record FailedAttempt(
      Problem problem,
      Cause cause,
      long nanos,
      long ageNanos,
      long quickWaitNanos,
      double jitter,
      long accepted,
      long recoveries) {}

  private final TableName table;
  private final ForwardContext context;
  private final SchemaCache schemas;
  private final Scheduler scheduler;
  private final RetryCoordinator coordinator;
  private final RetryWaits waits;
  private final Backoff backoff;
  private final HighPriorityPolicy highPriority;
  private @Nullable FailedAttempt last;
  private long failingSinceNanos;
  private boolean hasSlowed;

  RetrySchedule(TableName table, LaneContext shared, HighPriorityPolicy highPriority) {
    this.table = table;
    this.context = shared.context();
    this.schemas = shared.schemas();
    this.coordinator = shared.retries();
    this.highPriority = highPriority;
    this.scheduler = context.scheduler();
    this.waits = context.settings().retryWaits();
    this.backoff = new Backoff(waits.quick(), scheduler.random());
  }

  /** Whether the last failure came from the destination, and not from the link. */
  boolean isRefused() {
    return last != null && last.cause() != Cause.LINK;
  }

  /** Notes a failed attempt. A problem of the kind {@code BAD_ROW} means that a row is held. */
  void failed(Problem problem) {
    FailedAttempt before = last;
    long nowNanos = scheduler.nanos();
    failingSinceNanos = before == null ? nowNanos : failingSinceNanos;
    Cause cause = Cause.of(problem) == Cause.LINK && isLinkUp() ? Cause.SERVICE : Cause.of(problem);
    boolean goesOn = before != null && before.cause() == cause;
    if (before != null
        && ((before.cause() == Cause.LINK && !goesOn)
            || (before.problem() == Problem.CREDENTIALS && problem == Problem.TABLE))) {
      tellOfRecovery();
    }
    hasSlowed &= goesOn;
    last =
        new FailedAttempt(
            problem,
            cause,
            nowNanos,
            before != null && goesOn ? before.ageNanos() + nowNanos - before.nanos() : 0,
            backoff.next(firstWait(problem.kind())).toNanos(),
            1 + scheduler.random().nextDouble(-JITTER, JITTER),
            accepted(),
            coordinator.recoveries());
  }

  static Duration firstWait(DeliveryFailure.Kind kind) {
    return Duration.ofMillis(kind == DeliveryFailure.Kind.SETUP ? 2000 : 200);
  }

  /** Adds advice on how to end the wait, if somebody must mend the last failure. */
  DeliveryFailure withAdvice(DeliveryFailure failure) {
    return last != null && last.cause() == Cause.SETUP && !waits.isFixed()
        ? failure.withMoreAdvice("Once that is done, `headwater reload` retries at once.")
        : failure;
  }

  void succeeded() {
    tellOfRecovery();
    reset();
  }

  /** Ends the wait, and makes the next ones short again. */
  void reset() {
    if (last != null) {
      last = null;
      hasSlowed = false;
      backoff.reset();
      coordinator.leave(this);
    }
  }

  /** Whether the lane must retry now. If not, the timer is set for the next check. */
  boolean isDue(DeadlineTimer timer) {
    FailedAttempt failed = last;
    if (failed == null) {
      return true;
    }
    boolean mayHurry =
        failed.cause() == Cause.LINK || (Cause.of(failed.problem()) == Cause.LINK && !hasSlowed);
    if (mayHurry && highPriority.endsBackoff(failed.nanos(), timer)) {
      coordinator.leave(this);
      return true;
    }
    if (!timer.isDue(failed.nanos() + failed.quickWaitNanos())) {
      return false;
    }
    if (waits.isFixed() || mayBeMended(failed) || isSlowWaitOver(failed)) {
      coordinator.leave(this);
      return true;
    }
    timer.fireBy(scheduler.nanos() + waits.quick().toNanos() / CHECKS_IN_A_QUICK_WAIT);
    return false;
  }

  /** Whether the last read of the table's schema succeeded, and came after the failures began. */
  private boolean isLinkUp() {
    return !schemas.hasFailed(table)
        && schemas.ageNanos(table) < scheduler.nanos() - failingSinceNanos;
  }

  private boolean mayBeMended(FailedAttempt failed) {
    return coordinator.recoveries() != failed.recoveries()
        || (failed.problem() == Problem.DEAD_LETTERS && context.queue().hasRoomForRejections());
  }

  private boolean isSlowWaitOver(FailedAttempt failed) {
    long quickNanos = waits.quick().toNanos();
    if (failed.cause() == Cause.LINK) {
      // Tables take turns in the end, since attempts on a very lossy link still cost bytes.
      hasSlowed |= failed.ageNanos() > QUICK_WAITS_BEFORE_SHARING * quickNanos;
      return !hasSlowed || coordinator.tryTake(this, Group.LINK, failed.quickWaitNanos());
    }
    // A full queue counts as traffic, since it hides that the devices still send.
    boolean hasTraffic = accepted() > failed.accepted() || context.queue().pushback() != null;
    long waitNanos = hasTraffic ? waitWithTraffic(failed) : quietWait(failed);
    if (waitNanos <= quickNanos) {
      return true;
    }
    hasSlowed = true;
    if (scheduler.nanos() - failed.nanos() < waitNanos * failed.jitter()) {
      coordinator.leave(this);
      return false;
    }
    Group group = hasTraffic ? sharedBy(failed.problem()) : Group.QUIET;
    return group == null || coordinator.tryTake(this, group, waitNanos);
  }

  private long waitWithTraffic(FailedAttempt failed) {
    int share = failed.cause() == Cause.SETUP ? SETUP_AGE_TO_WAIT : SERVICE_AGE_TO_WAIT;
    return Math.min(waits.withTraffic().toNanos(), failed.ageNanos() / share);
  }

  private long quietWait(FailedAttempt failed) {
    long quietNanos = waits.quiet().toNanos();
    if (failed.cause() == Cause.SERVICE) {
      return Math.min(quietNanos, failed.ageNanos() / QUIET_SERVICE_AGE_TO_WAIT);
    }
    if (failed.ageNanos() < waits.quick().toNanos() / 2) {
      return 0;
    }
    long firstNanos = quietNanos / FIRST_QUIET_WAITS_IN_A_FULL_ONE;
    return failed.ageNanos() < firstNanos / 2 ? firstNanos : quietNanos;
  }

  /** The group that shares a problem, or null if the problem may affect only one table. */
  private static @Nullable Group sharedBy(Problem problem) {
    return switch (problem) {
      case CREDENTIALS -> Group.CREDENTIALS;
      case THROTTLED, INTERCEPTED, TLS, UNREACHABLE, TIMEOUT -> Group.SERVICE;
      default -> null;
    };
  }

  private void tellOfRecovery() {
    if (hasSlowed) {
      coordinator.recovered();
    }
  }

  private long accepted() {
    return context.progress(table).counts().accepted();
  }
}

package io.headwater.core.derive;

import io.headwater.core.clock.Backoff;
import io.headwater.core.derive.Deriver.Mode;
import io.headwater.core.derive.Deriver.Outcome;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.forward.LaneFailures;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one {@link Deriver} going. After a failure it loads a new one from the store. */
final class RetryingDeriver {
  private static final Logger LOG = LoggerFactory.getLogger(RetryingDeriver.class);
  private static final long FIRST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(15);

  /** Small enough for the room that a full disk keeps for commits. */
  private static final long SMALLEST_COMMIT_BYTES = 4L * Sizes.KB;

  private final DeriveContext context;
  private final DerivedTableMonitor monitor;
  private @Nullable Deriver deriver;
  private Outcome outcome = Outcome.BEHIND;
  private long commitBytes = Deriver.COMMIT_BYTES;
  private long waitNanos;
  private long failedNanos;

  RetryingDeriver(DerivedTable table, DeriveContext context) {
    this.context = context;
    this.monitor = new DerivedTableMonitor(table);
  }

  DerivedTable table() {
    return monitor.table();
  }

  DerivedTableMonitor monitor() {
    return monitor;
  }

  /** Whether its last step left no record unread. */
  boolean isCurrent() {
    return deriver != null && outcome == Outcome.CURRENT;
  }

  /** Takes one step, and returns whether another should follow at once. Blocks. */
  boolean step(Mode mode, long allowedBytes) {
    if (deriver == null && waitNanos > 0 && context.clock().nanos() - failedNanos < waitNanos) {
      return false;
    }
    try {
      if (deriver == null) {
        if (waitNanos > 0) {
          StoredDefinition.settleDoubt(context.queue());
        }
        deriver = new Deriver(table(), context, monitor);
      }
      outcome = deriver.step(monitor.isPaused() ? Mode.PAUSED : mode, allowedBytes, commitBytes);
      if (outcome == Outcome.NO_ROOM_FOR_DEAD_LETTER) {
        monitor.held(LaneFailures.noRoomForDeadLetters(), context.clock().now().wallTime());
      } else if (waitNanos == 0 || deriver.hasRecovered()) {
        monitor.released();
        waitNanos = 0;
      }
      if (outcome == Outcome.CURRENT && waitNanos == 0) {
        commitBytes = Deriver.COMMIT_BYTES;
      }
      return outcome == Outcome.BEHIND;
    } catch (IOException | Refusal | RuntimeException e) {
      failed(e);
      return false;
    }
  }

  /** Commits what it has read. If that fails, the records are read again later. Blocks. */
  void save() {
    try {
      if (deriver != null) {
        deriver.save();
      }
    } catch (Refusal why) {
      failed(why);
    }
  }

  /** Goes on under a new definition for the same table and source. Blocks. */
  void redefine(DerivedTable next) {
    if (!next.equals(table())) {
      save();
      deriver = null;
      monitor.setTable(next);
    }
  }

  private void failed(Exception cause) {
    deriver = null;
    String detail = "the queue cannot be used: " + cause.getMessage();
    if (cause instanceof RuntimeException) {
      // The message may quote a record, which has no place in a log or the status.
      detail = "the gateway failed while deriving, with " + cause.getClass().getName();
      if (waitNanos == 0) {
        LOG.error("Deriving failed: at={}", Stream.of(cause.getStackTrace()).limit(8).toList());
      }
    } else if (cause instanceof Refusal why && why.kind() == Refusal.Kind.FULL) {
      commitBytes = Math.max(SMALLEST_COMMIT_BYTES, commitBytes / 8);
    }
    failedNanos = context.clock().nanos();
    waitNanos = Backoff.doubled(waitNanos, FIRST_WAIT_NANOS, LONGEST_WAIT_NANOS);
    String advice = "Its records stay queued, and it tries again. Check the gateway's disk.";
    monitor.held(
        new DeliveryFailure(DeliveryFailure.Problem.OTHER, detail, advice),
        context.clock().now().wallTime());
  }
}

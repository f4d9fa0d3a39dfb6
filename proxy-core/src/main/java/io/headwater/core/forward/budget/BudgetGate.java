package io.headwater.core.forward.budget;

import io.headwater.core.clock.Scheduler;
import io.headwater.core.forward.Lane;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.forward.pacing.Pacer;
import io.headwater.core.forward.pacing.SendWindow;
import io.headwater.core.forward.priority.FairLaneQueue;
import io.headwater.core.forward.retry.HoldTracker;
import io.headwater.core.model.Priority;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.text.Sizes;
import io.headwater.core.uplink.UplinkAccount;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a destination's lanes within its monthly budget. High priority and health rows pass freely.
 *
 * <p>Any other lane first reserves what its set-up and its records will cost, up to an instalment.
 * So a small allowance goes to a few tables in useful batches, and not to a handshake for each. A
 * lane that has used up the allowance goes to the back of the line, in which normal lanes get more
 * turns than low ones.
 */
public final class BudgetGate {
  /** A schema, a token and their handshakes. */
  private static final long SET_UP_BYTES = 24L * Sizes.KB;

  private static final long USUAL_RECORD_BYTES = 400;
  private static final long LEAST_BATCH_BYTES = Sizes.KB;

  /** Allowance also comes with a reload and a new month, so the line is looked at this often. */
  private static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final @Nullable UplinkAccount account;
  private final Pacer pacer;
  private final HoldTracker troubles;
  private final Scheduler scheduler;
  private final FairLaneQueue waiting = new FairLaneQueue();

  /** The lanes that may send, each with what it has reserved and not yet sent. */
  private final Map<Lane, Long> reserved = new HashMap<>();

  private long reservedBytes;
  private boolean isCheckScheduled;

  public BudgetGate(
      @Nullable UplinkAccount account, Pacer pacer, HoldTracker troubles, Scheduler scheduler) {
    this.account = account;
    this.pacer = pacer;
    this.troubles = troubles;
    this.scheduler = scheduler;
  }

  /**
   * Whether the lane must do without a stream. If so, it is stepped until it need not.
   *
   * @param window null if it has no stream
   */
  public boolean holds(Lane lane, @Nullable SequenceRange unsent, @Nullable SendWindow window) {
    if (account == null || !account.hasBudget() || unsent == null || isExempt(lane)) {
      release(lane);
      return false;
    }
    if (reserved.containsKey(lane)) {
      // What the batches in flight cost is not known exactly until their acks have come.
      if ((window != null && !window.isEmpty()) || bytesFor(lane, account) >= LEAST_BATCH_BYTES) {
        return false;
      }
      release(lane);
    }
    boolean isNew = waiting.place(lane);
    if (waiting.first() == lane && tryReserve(lane, unsent, window == null, account)) {
      waiting.served(lane);
      return false;
    }
    if (isNew) {
      troubles.failed(lane, BudgetHold.after(troubles.of(lane), account.usage()));
      scheduleCheck();
    }
    return true;
  }

  /** The most bytes of rows in the lane's next batch; 0 if it must wait for its acks. */
  public int batchBytes(Lane lane, SendWindow window) {
    if (account == null || !account.hasBudget() || isExempt(lane)) {
      return Integer.MAX_VALUE;
    }
    long bytes = bytesFor(lane, account);
    return bytes < LEAST_BATCH_BYTES && !window.isEmpty()
        ? 0
        : (int) (Math.max(LEAST_BATCH_BYTES, bytes) / window.stream.wireCost().ratio());
  }

  /** The lane's set-up is paid for, and its batch now counts as in flight. */
  public void sent(Lane lane, SendWindow window, RowBatch batch) {
    Long before = reserved.get(lane);
    if (before != null) {
      long setUp = window.isEmpty() && !window.hasConfirmed() ? SET_UP_BYTES : 0;
      long used =
          Math.min(before, setUp + (long) (batch.rowBytes() * window.stream.wireCost().ratio()));
      reserved.put(lane, before - used);
      reservedBytes -= used;
    }
  }

  /** The lane gives up what it has reserved, or its place in the line. */
  public void release(Lane lane) {
    waiting.remove(lane);
    Long bytes = reserved.remove(lane);
    reservedBytes -= bytes == null ? 0 : bytes;
  }

  /** Whether there are bytes to spare for a schema that no record waits for. */
  public boolean allowsBackgroundReads() {
    return account == null
        || !account.hasBudget()
        || (waiting.size() == 0 && unreservedBytes(account) >= SET_UP_BYTES);
  }

  private boolean tryReserve(
      Lane lane, SequenceRange unsent, boolean needsStream, UplinkAccount account) {
    long instalment = account.instalmentBytes();
    long fixed = needsStream ? SET_UP_BYTES : LEAST_BATCH_BYTES;
    long wanted = Math.min(instalment, fixed + unsent.size() * USUAL_RECORD_BYTES);
    // With no other lane to wait for, half an instalment is still worth a stream.
    long least = reserved.isEmpty() ? Math.min(wanted, instalment / 2) : wanted;
    long free = unreservedBytes(account);
    if (free < least) {
      if (reserved.isEmpty() && account.availableBytes() < least) {
        account.markSpent();
      }
      return false;
    }
    reserved.put(lane, Math.min(wanted, free));
    reservedBytes += Math.min(wanted, free);
    return true;
  }

  private long bytesFor(Lane lane, UplinkAccount account) {
    return unreservedBytes(account) + reserved.getOrDefault(lane, 0L);
  }

  private long unreservedBytes(UplinkAccount account) {
    return account.availableBytes() - pacer.inFlightBytes() - reservedBytes;
  }

  private static boolean isExempt(Lane lane) {
    return lane.priority() == Priority.HIGH || lane.isHealth();
  }

  private void scheduleCheck() {
    if (!isCheckScheduled) {
      isCheckScheduled = true;
      scheduler.after(CHECK_NANOS, this::check);
    }
  }

  private void check() {
    isCheckScheduled = false;
    waiting.lanes().forEach(Lane::step);
    // The priorities take turns, so a lane may have come first only after its step.
    for (Lane stepped = null, first = waiting.first();
        first != null && first != stepped;
        stepped = first, first = waiting.first()) {
      first.step();
    }
    if (waiting.size() > 0) {
      scheduleCheck();
    }
  }
}

package io.headwater.core.forward.pacing;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.priority.FairLaneQueue;
import io.headwater.core.forward.priority.ScheduledLane;
import io.headwater.core.model.Priority;
import io.headwater.core.queue.RecordQueue;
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
 * lane that has used up the allowance goes to the back of the queue, in which normal lanes get more
 * turns than low ones.
 */
public final class BudgetGate {
  /** The cost of a stream's set-up: a schema, a token and their handshakes. */
  private static final long SET_UP_BYTES = 24L * Sizes.KB;

  private static final long USUAL_RECORD_BYTES = 400;
  private static final long LEAST_BATCH_BYTES = Sizes.KB;

  /** How often waiting lanes are stepped, since a reload or a new month also brings allowance. */
  private static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final RecordQueue queue;
  private final UplinkAccount account;
  private final Pacer pacer;
  private final Scheduler scheduler;
  private final DeadlineTimer timer;
  private final FairLaneQueue waiting = new FairLaneQueue();

  /** The lanes that may send, each with the bytes that it has reserved and not yet sent. */
  private final Map<ScheduledLane, Long> reserved = new HashMap<>();

  private long reservedBytes;

  public BudgetGate(ForwardContext context, UplinkAccount account, Pacer pacer) {
    this.queue = context.queue();
    this.scheduler = context.scheduler();
    this.account = account;
    this.pacer = pacer;
    this.timer = new DeadlineTimer(scheduler, this::check);
  }

  /**
   * Whether the budget denies the lane a stream. If so, the lane is stepped until that ends.
   *
   * @param window null if it has no stream
   */
  public boolean holds(
      ScheduledLane lane, @Nullable SequenceRange unsent, @Nullable SendWindow window) {
    if (unsent == null || isExempt(lane)) {
      release(lane);
      return false;
    }
    if (reserved.containsKey(lane)) {
      // The exact cost of the batches in flight is known only when their acks have come.
      if ((window != null && !window.isEmpty()) || bytesFor(lane) >= LEAST_BATCH_BYTES) {
        return false;
      }
      release(lane);
    }
    waiting.place(lane);
    if (waiting.first() == lane && tryReserve(lane, unsent, window == null)) {
      waiting.served(lane);
      return false;
    }
    timer.fireBy(scheduler.nanos() + CHECK_NANOS);
    return true;
  }

  /** The most bytes of rows in the lane's next batch; 0 if it must wait for its acks. */
  public int batchBytes(ScheduledLane lane, SendWindow window) {
    if (isExempt(lane)) {
      return Integer.MAX_VALUE;
    }
    long bytes = bytesFor(lane);
    return bytes < LEAST_BATCH_BYTES && !window.isEmpty()
        ? 0
        : (int) (Math.max(LEAST_BATCH_BYTES, bytes) / window.stream.wireCost().ratio());
  }

  /** Takes a sent batch and its set-up out of the lane's reservation. They are now in flight. */
  public void sent(ScheduledLane lane, SendWindow window, RowBatch batch) {
    Long before = reserved.get(lane);
    if (before != null) {
      long setUp = window.isEmpty() && !window.hasConfirmed() ? SET_UP_BYTES : 0;
      long used =
          Math.min(before, setUp + (long) (batch.rowBytes() * window.stream.wireCost().ratio()));
      reserved.put(lane, before - used);
      reservedBytes -= used;
    }
  }

  /** Frees the lane's reserved bytes, or its place among the waiting lanes. */
  public void release(ScheduledLane lane) {
    waiting.remove(lane);
    Long bytes = reserved.remove(lane);
    reservedBytes -= bytes == null ? 0 : bytes;
  }

  /** Whether there are bytes to spare for a schema that no record waits for. */
  public boolean allowsBackgroundReads() {
    return !account.hasBudget() || (waiting.size() == 0 && unreservedBytes() >= SET_UP_BYTES);
  }

  private boolean tryReserve(ScheduledLane lane, SequenceRange unsent, boolean needsStream) {
    long instalment = account.instalmentBytes();
    long fixed = needsStream ? SET_UP_BYTES : LEAST_BATCH_BYTES;
    long wanted = Math.min(instalment, fixed + unsent.size() * USUAL_RECORD_BYTES);
    // With no other lane to wait for, half an instalment is still worth a stream.
    long least = reserved.isEmpty() ? Math.min(wanted, instalment / 2) : wanted;
    long free = unreservedBytes();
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

  private long bytesFor(ScheduledLane lane) {
    return unreservedBytes() + reserved.getOrDefault(lane, 0L);
  }

  private long unreservedBytes() {
    return account.availableBytes() - pacer.inFlightBytes() - reservedBytes;
  }

  private boolean isExempt(ScheduledLane lane) {
    return !account.hasBudget()
        || lane.priority() == Priority.HIGH
        || lane.table().equals(queue.priorities().healthTable());
  }

  private void check() {
    waiting.lanes().forEach(ScheduledLane::step);
    // Step the first lane again: priorities take turns, so it may be first only since its step.
    for (ScheduledLane stepped = null, first = waiting.first();
        first != null && first != stepped;
        stepped = first, first = waiting.first()) {
      first.step();
    }
    if (waiting.size() > 0) {
      timer.fireBy(scheduler.nanos() + CHECK_NANOS);
    }
  }
}

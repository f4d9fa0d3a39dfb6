package io.headwater.core.forward.pacing;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.priority.ScheduledLane;
import io.headwater.core.forward.priority.WeightedFairOrder;
import io.headwater.core.model.Priority;
import io.headwater.core.text.Sizes;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which lane reads and sends next, within the limits on memory, the link and the rate. The
 * priorities share the bytes by weight.
 */
public final class SendArbiter {
  private static final long HIGH_BURST_BYTES = 16L * Sizes.KB;

  /** A fixed charge for each batch, so that tiny batches use up their turn too. */
  private static final long BATCH_BYTES = 64;

  final Pacer pacer;
  final Scheduler scheduler;
  private final long maxMemoryBytes;
  private final DrainRateLimiter rate;
  private final DeadlineTimer timer;
  private final Set<ScheduledLane> waiting = new LinkedHashSet<>();
  private final WeightedFairOrder share = new WeightedFairOrder(HIGH_BURST_BYTES);
  private final Comparator<ScheduledLane> order =
      Comparator.comparing(ScheduledLane::priority, share)
          .thenComparing(ScheduledLane::isBacklogLane);
  private long memoryBytes;
  private @Nullable ScheduledLane reader;

  public SendArbiter(ForwardContext context, Pacer pacer) {
    this.maxMemoryBytes = context.settings().windowBytes();
    this.pacer = pacer;
    this.scheduler = context.scheduler();
    this.rate = new DrainRateLimiter(context.settings().draining(), scheduler.nanos());
    this.timer = new DeadlineTimer(scheduler, this::wakeReaders);
  }

  /** The most records in a batch that the rate allows. */
  public int maxRecords() {
    return rate.maxRecords();
  }

  /** The most bytes of rows that the rate and the link allow in the stream's next batch. */
  public int maxBytes(SendWindow window) {
    return Math.min(rate.maxBytes(), pacer.batchBytes(window));
  }

  /**
   * Gives the lane the one worker that reads the queue, or steps it when that may succeed. A lane
   * with nothing in flight may use up to twice the memory, so that a stalled table cannot shut the
   * others out. One with high records may use three times.
   */
  public boolean tryBeginRead(ScheduledLane lane, SendWindow window) {
    int timesWhenEmpty = lane.priority() == Priority.HIGH ? 3 : 2;
    if (reader != null
        || memoryBytes >= (window.isEmpty() ? timesWhenEmpty : 1) * maxMemoryBytes
        || !pacer.admits(window, timer)
        || !timer.isDue(rate.readyNanos())) {
      waiting.add(lane);
      return false;
    }
    reader = lane;
    return true;
  }

  public boolean isReader(ScheduledLane lane) {
    return lane.equals(reader);
  }

  public void sent(Priority priority, RowBatch batch) {
    rate.sent(batch.rows(), batch.rowBytes(), scheduler.nanos());
    share.took(priority, BATCH_BYTES + batch.rowBytes());
  }

  public void endRead() {
    reader = null;
  }

  void addMemory(long bytes) {
    memoryBytes += bytes;
  }

  /** Steps the waiting lanes in order: by fair share, live before backlog, then longest wait. */
  public void wakeReaders() {
    if (reader == null && !waiting.isEmpty()) {
      List<ScheduledLane> waited = waiting.stream().sorted(order).toList();
      for (int i = 0; i < waited.size() && reader == null; i++) {
        waiting.remove(waited.get(i));
        waited.get(i).step();
      }
    }
  }
}

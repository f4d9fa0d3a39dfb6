package io.headwater.core.forward.pacing;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.forward.Lane;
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

  /** What a batch costs beside its rows, so that tiny ones take turns too. */
  private static final long BATCH_BYTES = 64;

  private final long maxMemoryBytes;
  private final Pacer pacer;
  private final DrainRateLimiter throttle;
  private final DeadlineTimer alarm;
  private final Set<Lane> waiting = new LinkedHashSet<>();
  private final WeightedFairOrder share = new WeightedFairOrder(HIGH_BURST_BYTES);
  private final Comparator<Lane> order =
      Comparator.comparing(Lane::priority, share).thenComparing(Lane::isBehind);
  private long memoryBytes;
  private @Nullable Lane reader;

  public SendArbiter(
      long maxMemoryBytes, Pacer pacer, DrainRateLimiter throttle, Scheduler scheduler) {
    this.maxMemoryBytes = maxMemoryBytes;
    this.pacer = pacer;
    this.throttle = throttle;
    this.alarm = new DeadlineTimer(scheduler, this::wakeReaders);
  }

  /**
   * Takes the reader, or has the lane stepped when that may succeed. A lane with nothing in flight
   * may use up to twice the memory, so that a stalled table cannot shut the others out. One with
   * high records may use three times.
   */
  public boolean tryBeginRead(Lane lane, SendWindow window) {
    int timesWhenEmpty = lane.priority() == Priority.HIGH ? 3 : 2;
    if (reader != null
        || memoryBytes >= (window.isEmpty() ? timesWhenEmpty : 1) * maxMemoryBytes
        || !pacer.admits(window, alarm)
        || !alarm.isDue(throttle.readyNanos())) {
      waiting.add(lane);
      return false;
    }
    reader = lane;
    return true;
  }

  public boolean isReader(Lane lane) {
    return lane.equals(reader);
  }

  public void sent(Priority priority, long bytes) {
    share.took(priority, BATCH_BYTES + bytes);
  }

  public void endRead() {
    reader = null;
  }

  void addMemory(long bytes) {
    memoryBytes += bytes;
  }

  /** Gives the waiting lanes another try: by share, then live records, then the longest wait. */
  public void wakeReaders() {
    if (reader == null && !waiting.isEmpty()) {
      List<Lane> waited = waiting.stream().sorted(order).toList();
      for (int i = 0; i < waited.size() && reader == null; i++) {
        waiting.remove(waited.get(i));
        waited.get(i).step();
      }
    }
  }
}

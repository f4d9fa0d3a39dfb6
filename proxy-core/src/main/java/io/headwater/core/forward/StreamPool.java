package io.headwater.core.forward;

import io.headwater.core.clock.Scheduler;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Shares out a destination's streams, its window and its reader among the lanes, in turn. */
final class StreamPool {

  private static final int CROWDED_STREAMS = 32;

  /** The least flush period with more streams than that, or while tables take turns. */
  private static final long CROWDED_FLUSH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final int maxStreams;
  private final WindowSize windowSize;
  private final Throttle throttle;
  private final Alarm alarm;
  private final Set<Lane> holders = new LinkedHashSet<>();
  private final Set<Lane> yielding = new HashSet<>();
  private final Deque<Lane> waitingForStream = new ArrayDeque<>();
  private final Set<Lane> waitingToRead = new LinkedHashSet<>();
  private long inFlightBytes;
  private boolean reading;

  StreamPool(int maxStreams, WindowSize windowSize, Throttle throttle, Scheduler scheduler) {
    this.throttle = throttle;
    this.alarm = new Alarm(scheduler, this::wakeReaders);
    this.maxStreams = maxStreams;
    this.windowSize = windowSize;
  }

  /** Calls {@link Lane#open} when it is the lane's turn. */
  void requestStream(Lane lane) {
    if (holders.size() < maxStreams) {
      holders.add(lane);
      lane.open();
    } else {
      waitingForStream.add(lane);
      List.copyOf(holders).forEach(Lane::step);
    }
  }

  void releaseStream(Lane lane) {
    holders.remove(lane);
    yielding.remove(lane);
    Lane next = waitingForStream.poll();
    if (next != null) {
      holders.add(next);
      next.open();
    }
  }

  /** Whether more lanes wait for a stream than have offered to give theirs up. */
  boolean needsAStream() {
    return waitingForStream.size() > yielding.size();
  }

  /** How long a batch may wait to fill. Many tables would otherwise send many tiny batches. */
  long flushNanos(Duration period) {
    boolean isCrowded = !waitingForStream.isEmpty() || holders.size() > CROWDED_STREAMS;
    return Math.max(period.toNanos(), isCrowded ? CROWDED_FLUSH_NANOS : 0);
  }

  void offerStream(Lane lane) {
    yielding.add(lane);
  }

  /**
   * Takes the reader, or has the lane stepped when that may succeed. A lane with nothing in flight
   * may go past the window, up to twice its largest, so that a stalled table cannot shut the others
   * out.
   */
  boolean tryBeginRead(Lane lane, boolean hasNothingInFlight) {
    if (reading
        || inFlightBytes >= (hasNothingInFlight ? 2 * windowSize.maxBytes() : windowSize.bytes())
        || !alarm.isDue(throttle.readyNanos())) {
      waitingToRead.add(lane);
      return false;
    }
    reading = true;
    return true;
  }

  WindowSize windowSize() {
    return windowSize;
  }

  int openStreams() {
    return holders.size();
  }

  void endRead() {
    reading = false;
  }

  void addInFlight(long bytes) {
    inFlightBytes += bytes;
  }

  /** Gives the lanes that waited to read another try, live records first, then by longest wait. */
  void wakeReaders() {
    if (!reading && !waitingToRead.isEmpty()) {
      List<Lane> waited =
          waitingToRead.stream().sorted(Comparator.comparing(Lane::isBehind)).toList();
      for (int i = 0; i < waited.size() && !reading; i++) {
        waitingToRead.remove(waited.get(i));
        waited.get(i).step();
      }
    }
  }
}

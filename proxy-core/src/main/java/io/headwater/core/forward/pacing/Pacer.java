package io.headwater.core.forward.pacing;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.text.Sizes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/**
 * Keeps the bytes that all of a destination's streams have on the link within the {@link
 * CongestionWindow}, and sizes their batches.
 *
 * <p>A stream that the server has stopped answering must not hold the window. So one whose oldest
 * batch has been overtaken sends no more until its ack, and if that is long overdue, its bytes no
 * longer count. When no ack comes at all, another stream may send a small batch to find out.
 */
public final class Pacer {
  private static final int BATCHES_IN_A_WINDOW = 4;

  /** Three, since small batches compress badly. */
  private static final int COMPRESSED_BATCHES_IN_A_WINDOW = 3;

  /** A compressed batch's rows take at least this many times its fixed cost. */
  private static final long OVERHEADS_IN_A_BATCH = 4;

  private static final int SMALLEST_BATCH_BYTES = 2 * Sizes.KB;

  /** What the link carries in the time that a stream takes to open. */
  private static final int WINDOWS_DURING_AN_OPEN = 3;

  /** The framing of gRPC, HTTP/2 and TLS. */
  private static final int BATCH_OVERHEAD_BYTES = 64;

  /** A batch in flight, and the state of the link when it was sent. */
  private record Departure(
      long number,
      long bytes,
      long inFlight,
      long window,
      long confirmedBefore,
      long nanos,
      boolean isTimed) {}

  /** What one stream has in flight. */
  private static final class Flow {
    final Deque<Departure> departures = new ArrayDeque<>();
    long bytes;

    /**
     * When its wait for an ack began: at its last ack, or that of a batch which was ahead of it.
     */
    long dueSinceNanos;

    boolean isOvertaken;
    boolean isStalled;
  }

  private final RoundTripEstimator roundTrip;
  private final CongestionWindow size;
  private final Scheduler scheduler;
  private final OpenLimiter opens;
  private final BooleanSupplier isReadingSchema;
  private final long ackTimeoutNanos;
  private final Map<SendWindow, Flow> flows = new HashMap<>();
  private long batchesSent;
  private long inFlightBytes;
  private long confirmedBytes;
  private long unsentRecords;
  private long lastCompressedBytes;
  private long lastRowBytes;
  private long lastEventNanos;
  private long busyUntilNanos;
  private double usualAckNanos;
  private boolean isUrgentOpen;

  public Pacer(
      Duration ackTimeout,
      boolean overUplink,
      Scheduler scheduler,
      OpenLimiter opens,
      BooleanSupplier isReadingSchema) {
    this.roundTrip = new RoundTripEstimator(ackTimeout);
    this.size = new CongestionWindow(ackTimeout, overUplink, roundTrip, scheduler.nanos());
    this.scheduler = scheduler;
    this.opens = opens;
    this.isReadingSchema = isReadingSchema;
    this.ackTimeoutNanos = ackTimeout.toNanos();
    this.busyUntilNanos = scheduler.nanos();
    this.usualAckNanos = ackTimeoutNanos / 20.0;
  }

  /** Whether the stream may send now. If time alone will change that, the alarm will ring. */
  boolean admits(SendWindow window, DeadlineTimer alarm) {
    size.age(scheduler.nanos());
    Flow flow = flows.get(window);
    return flow == null
        ? !isFull() || alarm.isDue(lastEventNanos + patienceNanos())
        : !isFull() && !flow.isOvertaken;
  }

  /** The most bytes of rows in the stream's next batch. */
  public int batchBytes(SendWindow window) {
    double share = window.stream.wireCost().ratio();
    long bytes =
        share < 1 && !isUrgentOpen
            ? Math.max(
                size.bytes() / COMPRESSED_BATCHES_IN_A_WINDOW,
                OVERHEADS_IN_A_BATCH * window.stream.wireCost().overheadBytes())
            : windowBytes() / BATCHES_IN_A_WINDOW;
    return (int) (Math.max(SMALLEST_BATCH_BYTES, isFull() ? 0 : bytes) / share);
  }

  /**
   * Whether the open streams fill the window, and have the records to go on while another opens. If
   * time alone will change a yes, the alarm will ring.
   */
  boolean isBusy(DeadlineTimer alarm) {
    return unsentRecords * lastRowBytes >= WINDOWS_DURING_AN_OPEN * size.bytes()
        && !alarm.isDue(busyUntilNanos);
  }

  /** Adds to the records that wait for the open streams, or takes from them. */
  void addUnsent(long records) {
    unsentRecords += records;
  }

  /** While a stream for high records opens, the others leave no queue on the link. */
  void setUrgentOpen(boolean isUnderWay) {
    isUrgentOpen = isUnderWay;
  }

  long windowBytes() {
    if (isUrgentOpen && !roundTrip.isTiming()) {
      // On a near link, half a round trip would cost the others much and gain little.
      return size.bytesWithin(Math.max(roundTrip.nanos() / 2, ackTimeoutNanos / 240));
    }
    long tripNanos = roundTrip.nanos();
    // Compressed batches stay large, and with room for only one the link would idle until its ack.
    // While the speed still rises the link has no queue, and a small window would end the rise.
    long neededNanos =
        Math.max(
            size.nanosFor(lastCompressedBytes), size.isRising(scheduler.nanos()) ? tripNanos : 0);
    long queueNanos = opens.allowedQueueNanos(this, neededNanos, isReadingSchema.getAsBoolean());
    return size.bytesWithin(roundTrip.isTiming() ? tripNanos / 2 : tripNanos + queueNanos);
  }

  public long inFlightBytes() {
    return inFlightBytes;
  }

  /** All that was ever confirmed. */
  long confirmedBytes() {
    return confirmedBytes;
  }

  /** When a stream with batches in flight is given up. Waiting behind others does not count. */
  public long ackDeadlineNanos(SendWindow window) {
    return flowOf(window).dueSinceNanos + ackTimeoutNanos;
  }

  void sent(SendWindow window, RowBatch batch) {
    long bytes =
        batch.rows() == 0
            ? 0
            : BATCH_OVERHEAD_BYTES
                + window.stream.wireCost().overheadBytes()
                + (long) (batch.rowBytes() * window.stream.wireCost().ratio());
    lastEventNanos = scheduler.nanos();
    lastCompressedBytes = window.stream.wireCost().ratio() < 1 ? bytes : 0;
    lastRowBytes = bytes / Math.max(1, batch.rows());
    Flow flow = flows.computeIfAbsent(window, unused -> new Flow());
    if (flow.departures.isEmpty()) {
      flow.dueSinceNanos = lastEventNanos;
    }
    flow.bytes += bytes;
    inFlightBytes += flow.isStalled ? 0 : bytes;
    flow.departures.add(
        new Departure(
            batchesSent++,
            bytes,
            Math.max(bytes, inFlightBytes),
            windowBytes(),
            confirmedBytes,
            lastEventNanos,
            roundTrip.isTiming()));
    if (isFull()) {
      busyUntilNanos = lastEventNanos + patienceNanos();
    }
  }

  /** The stream's oldest batch has its answer. */
  void confirmed(SendWindow window) {
    lastEventNanos = scheduler.nanos();
    Flow flow = flowOf(window);
    Departure departure = flow.departures.remove();
    inFlightBytes += (flow.isStalled ? flow.bytes : 0) - departure.bytes();
    flow.bytes -= departure.bytes();
    flow.dueSinceNanos = lastEventNanos;
    flow.isOvertaken = false;
    flow.isStalled = false;
    if (flow.departures.isEmpty()) {
      flows.remove(window);
    }
    if (departure.bytes() > 0) {
      measure(departure);
      flows.values().forEach(other -> compare(other, departure));
    }
  }

  /** The stream has ended, with or without batches in flight. */
  void remove(SendWindow window) {
    Flow flow = flows.remove(window);
    if (flow != null && !flow.isStalled) {
      inFlightBytes -= flow.bytes;
    }
    if (flows.isEmpty()) {
      // No rows are left for an open to crowd out.
      busyUntilNanos = scheduler.nanos();
    }
  }

  /** Call it before the stream is removed. */
  public void timedOut(SendWindow window) {
    if (!flowOf(window).isStalled) {
      size.restart();
    }
  }

  /** A connection broke, or none could be made. */
  public void connectionFailed() {
    if (inFlightBytes == 0) {
      size.restart();
    }
  }

  private void measure(Departure departure) {
    long tookNanos = Math.max(1, lastEventNanos - departure.nanos());
    confirmedBytes += departure.bytes();
    // One large row may take the link for longer than the round trip.
    long sendingNanos =
        departure.isTimed() ? Math.min(size.nanosFor(departure.bytes()), tookNanos * 3 / 4) : 0;
    roundTrip.acknowledged(tookNanos - sendingNanos, departure.isTimed(), lastEventNanos);
    boolean isVeryLate =
        size.confirmed(
            new CongestionWindow.Sample(
                departure.bytes(),
                departure.inFlight(),
                departure.window(),
                confirmedBytes - departure.confirmedBefore(),
                tookNanos),
            lastEventNanos);
    if (departure.inFlight() >= departure.window()) {
      roundTrip.timeIfDue(departure.nanos(), isVeryLate);
    }
    usualAckNanos += (tookNanos - usualAckNanos) * departure.bytes() / departure.inFlight();
  }

  /** Draws what the ack of one batch shows about a stream that still waits. */
  private void compare(Flow flow, Departure confirmed) {
    if (flow.departures.element().number() > confirmed.number()) {
      flow.dueSinceNanos = lastEventNanos;
      return;
    }
    flow.isOvertaken = true;
    if (!flow.isStalled && confirmed.nanos() - flow.dueSinceNanos >= patienceNanos()) {
      flow.isStalled = true;
      inFlightBytes -= flow.bytes;
    }
  }

  private Flow flowOf(SendWindow window) {
    return Objects.requireNonNull(flows.get(window), "the stream has nothing in flight");
  }

  private boolean isFull() {
    return inFlightBytes >= windowBytes();
  }

  private long patienceNanos() {
    return (long) (2 * usualAckNanos);
  }
}

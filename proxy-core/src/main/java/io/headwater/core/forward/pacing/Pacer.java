package io.headwater.core.forward.pacing;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.destination.TableStream.WireCost;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.text.Sizes;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Keeps the bytes that all of a destination's streams have on the link within the {@link
 * CongestionWindow}, and sizes their batches.
 *
 * <p>A stream that the server has stopped answering must not hold the window. So a stream whose
 * oldest batch has been overtaken sends no more until its ack, and if that is long overdue, its
 * bytes no longer count. When no ack comes at all, another stream may send a small batch to find
 * out.
 */
public final class Pacer {
  private static final int BATCHES_IN_A_WINDOW = 4;

  /** A window has fewer compressed batches, since small batches compress badly. */
  private static final int COMPRESSED_BATCHES_IN_A_WINDOW = 3;

  /** A compressed batch's rows take at least this many times its fixed cost. */
  private static final long OVERHEADS_IN_A_BATCH = 4;

  private static final int SMALLEST_BATCH_BYTES = 2 * Sizes.KB;

  /** The link carries about this many windows while a stream opens. */
  private static final int WINDOWS_DURING_AN_OPEN = 3;

  /** The framing of gRPC, HTTP/2 and TLS. */
  private static final int BATCH_OVERHEAD_BYTES = 64;

  /** A batch in flight, with the bytes in flight and the window's size when it was sent. */
  record Departure(
      long number,
      long bytes,
      long inFlight,
      long window,
      long confirmedBefore,
      long nanos,
      boolean isTimed) {}

  final OpenLimiter opens;
  private final RoundTripEstimator roundTrip;
  private final CongestionWindow size;
  private final Scheduler scheduler;
  private final BooleanSupplier isReadingSchema;
  private final long ackTimeoutNanos;
  private final Set<SendWindow> awaitingAcks = new HashSet<>();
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

  public Pacer(ForwardContext context, BooleanSupplier isReadingSchema) {
    this.scheduler = context.scheduler();
    this.ackTimeoutNanos = context.settings().ackTimeout().toNanos();
    this.roundTrip = new RoundTripEstimator(ackTimeoutNanos);
    this.size = new CongestionWindow(context, roundTrip);
    this.opens = new OpenLimiter(context.settings(), scheduler, this);
    this.isReadingSchema = isReadingSchema;
    this.busyUntilNanos = scheduler.nanos();
    this.usualAckNanos = ackTimeoutNanos / 20.0;
  }

  /** Whether the stream may send now. If it only has to wait, the timer is set. */
  boolean admits(SendWindow window, DeadlineTimer timer) {
    size.age(scheduler.nanos());
    return window.isEmpty()
        ? !isFull() || timer.isDue(lastEventNanos + overdueAckNanos())
        : !isFull() && !window.isOvertaken;
  }

  /** The most bytes of rows in the stream's next batch. */
  int batchBytes(SendWindow window) {
    WireCost cost = window.stream.wireCost();
    long leastCompressed = OVERHEADS_IN_A_BATCH * cost.overheadBytes();
    long bytes =
        cost.isCompressed() && !isUrgentOpen
            ? Math.max(size.bytes() / COMPRESSED_BATCHES_IN_A_WINDOW, leastCompressed)
            : windowBytes() / BATCHES_IN_A_WINDOW;
    return (int) (Math.max(SMALLEST_BATCH_BYTES, isFull() ? 0 : bytes) / cost.ratio());
  }

  /**
   * Whether the open streams fill the window, and have enough records to keep it full while another
   * stream opens. If so, the timer is set for when that may end.
   */
  boolean isBusy(DeadlineTimer timer) {
    return unsentRecords * lastRowBytes >= WINDOWS_DURING_AN_OPEN * size.bytes()
        && !timer.isDue(busyUntilNanos);
  }

  /** Changes the count of records that wait for the open streams. The change may be negative. */
  void addUnsent(long records) {
    unsentRecords += records;
  }

  /** While a high-priority stream opens, the other streams leave no queue on the link. */
  void setUrgentOpen(boolean isUnderWay) {
    isUrgentOpen = isUnderWay;
  }

  long windowBytes() {
    if (isUrgentOpen && !roundTrip.isTiming()) {
      // Keep a floor: half of a short round trip would cost other streams much, and gain little.
      return size.bytesWithin(Math.max(roundTrip.nanos() / 2, ackTimeoutNanos / 240));
    }
    long tripNanos = roundTrip.nanos();
    // Compressed batches stay large, and with room for only one the link would idle until its ack.
    // While the speed still rises the link has no queue, and a small window would end the rise.
    long risingNanos = size.isRising(scheduler.nanos()) ? tripNanos : 0;
    long neededNanos = Math.max(size.nanosFor(lastCompressedBytes), risingNanos);
    long queueNanos = opens.allowedQueueNanos(neededNanos, isReadingSchema.getAsBoolean());
    return size.bytesWithin(roundTrip.isTiming() ? tripNanos / 2 : tripNanos + queueNanos);
  }

  long inFlightBytes() {
    return inFlightBytes;
  }

  /** The bytes of all batches that were ever confirmed. */
  long confirmedBytes() {
    return confirmedBytes;
  }

  /** Counts a batch as in flight. Call it before the batch joins its window. */
  Departure sent(SendWindow window, RowBatch batch) {
    WireCost cost = window.stream.wireCost();
    long rowBytes = (long) (batch.rowBytes() * cost.ratio());
    long bytes = batch.rows() == 0 ? 0 : BATCH_OVERHEAD_BYTES + cost.overheadBytes() + rowBytes;
    lastEventNanos = scheduler.nanos();
    lastCompressedBytes = cost.isCompressed() ? bytes : 0;
    lastRowBytes = bytes / Math.max(1, batch.rows());
    if (awaitingAcks.add(window)) {
      window.progressNanos = lastEventNanos;
    }
    window.linkBytes += bytes;
    inFlightBytes += window.isStalled ? 0 : bytes;
    if (isFull()) {
      busyUntilNanos = lastEventNanos + overdueAckNanos();
    }
    long inFlight = Math.max(bytes, inFlightBytes);
    boolean isTimed = roundTrip.isTiming();
    return new Departure(
        batchesSent++, bytes, inFlight, windowBytes(), confirmedBytes, lastEventNanos, isTimed);
  }

  /** Notes that the stream's oldest batch has its answer, and has left the window. */
  void confirmed(SendWindow window, Departure departure) {
    lastEventNanos = scheduler.nanos();
    inFlightBytes += (window.isStalled ? window.linkBytes : 0) - departure.bytes();
    window.linkBytes -= departure.bytes();
    window.progressNanos = lastEventNanos;
    window.isOvertaken = false;
    window.isStalled = false;
    if (window.isEmpty()) {
      awaitingAcks.remove(window);
    }
    if (departure.bytes() > 0) {
      measure(departure);
      awaitingAcks.forEach(other -> inferFromAck(other, departure));
    }
  }

  /** Forgets a stream that has ended, with or without batches in flight. */
  void remove(SendWindow window) {
    if (awaitingAcks.remove(window) && !window.isStalled) {
      inFlightBytes -= window.linkBytes;
    }
    if (awaitingAcks.isEmpty()) {
      // No rows are left for an open to crowd out.
      busyUntilNanos = scheduler.nanos();
    }
  }

  /** Notes that the stream's ack timed out. Call it before {@link #remove}. */
  public void timedOut(SendWindow window) {
    if (!window.isStalled) {
      size.restart();
    }
  }

  /** Notes that a connection broke, or that none could be made. */
  public void connectionFailed() {
    if (inFlightBytes == 0) {
      size.restart();
    }
  }

  private void measure(Departure departure) {
    long tookNanos = Math.max(1, lastEventNanos - departure.nanos());
    confirmedBytes += departure.bytes();
    // Subtract the time of sending, which for one large row may exceed the round trip.
    long sendingNanos =
        departure.isTimed() ? Math.min(size.nanosFor(departure.bytes()), tookNanos * 3 / 4) : 0;
    roundTrip.acknowledged(tookNanos - sendingNanos, departure.isTimed(), lastEventNanos);
    boolean isVeryLate = size.confirmed(departure, tookNanos, confirmedBytes, lastEventNanos);
    if (departure.inFlight() >= departure.window()) {
      roundTrip.timeIfDue(departure.nanos(), isVeryLate);
    }
    usualAckNanos += (tookNanos - usualAckNanos) * departure.bytes() / departure.inFlight();
  }

  /** Marks a stream as overtaken or stalled if a batch sent after its oldest was confirmed. */
  private void inferFromAck(SendWindow window, Departure confirmed) {
    if (window.oldestDeparture().number() > confirmed.number()) {
      window.progressNanos = lastEventNanos;
      return;
    }
    window.isOvertaken = true;
    if (!window.isStalled && confirmed.nanos() - window.progressNanos >= overdueAckNanos()) {
      window.isStalled = true;
      inFlightBytes -= window.linkBytes;
    }
  }

  private boolean isFull() {
    return inFlightBytes >= windowBytes();
  }

  private long overdueAckNanos() {
    return (long) (2 * usualAckNanos);
  }
}

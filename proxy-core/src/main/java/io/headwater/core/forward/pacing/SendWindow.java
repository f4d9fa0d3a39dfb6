package io.headwater.core.forward.pacing;

import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.schema.TableSchema;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** An open stream and its unconfirmed batches, oldest first. */
public final class SendWindow {
  public final TableStream stream;

  /** The schema that was known when the open began. A stream keeps its first schema. */
  public final @Nullable TableSchema schema;

  public final long openedNanos;

  // The pacer's record of this stream: its bytes on the link, and whether its acks lag.
  long linkBytes;
  volatile long progressNanos;
  boolean isOvertaken;
  boolean isStalled;

  private final SendArbiter arbiter;
  private final Pacer pacer;
  private final Deque<Sent> batches = new ArrayDeque<>();
  private long rowBytes;
  private long memoryBytes;
  private long chargedBytes;
  private long unsentRecords;
  private boolean hasConfirmed;
  private boolean isRetiring;

  public static final class Sent {
    private final RowBatch batch;
    private final Pacer.Departure departure;

    /** The rows that the destination rejected; null until it has answered. */
    private @Nullable List<RejectedRow> rejected;

    private Sent(RowBatch batch, Pacer.Departure departure) {
      this.batch = batch;
      this.departure = departure;
    }
  }

  /** An empty window for a stream that has just opened. Any thread may make it. */
  public SendWindow(TableStream stream, @Nullable TableSchema schema, SendArbiter arbiter) {
    this.stream = stream;
    this.schema = schema;
    this.arbiter = arbiter;
    this.pacer = arbiter.pacer;
    this.openedNanos = arbiter.scheduler.nanos();
    this.progressNanos = openedNanos;
  }

  /** Says how many records wait for this stream. */
  public void setUnsent(long records) {
    pacer.addUnsent(records - unsentRecords);
    unsentRecords = records;
  }

  public Sent add(RowBatch batch) {
    Sent sent = new Sent(batch, pacer.sent(this, batch));
    batches.add(sent);
    chargeMemory(batch.rowBytes(), batch.memoryBytes());
    return sent;
  }

  /** Stores a batch's answer, and confirms the oldest batches, in order, that have answers. */
  public void answer(
      Sent sent, List<RejectedRow> rejected, BiConsumer<RowBatch, List<RejectedRow>> onConfirmed) {
    sent.rejected = rejected;
    Sent oldest;
    while ((oldest = batches.peek()) != null && oldest.rejected != null) {
      batches.remove();
      chargeMemory(-oldest.batch.rowBytes(), -oldest.batch.memoryBytes());
      hasConfirmed = true;
      pacer.confirmed(this, oldest.departure);
      onConfirmed.accept(oldest.batch, oldest.rejected);
    }
  }

  public boolean hasConfirmed() {
    return hasConfirmed;
  }

  /**
   * When the wait for the next ack began, or the idle time if nothing is in flight. The time that a
   * batch spends behind those of other streams does not count.
   */
  public long progressNanos() {
    return progressNanos;
  }

  /** Stops the stream from taking more batches. Its lane closes it once it is drained. */
  public void retire() {
    isRetiring = true;
  }

  public boolean isRetiring() {
    return isRetiring;
  }

  public int size() {
    return batches.size();
  }

  public boolean isEmpty() {
    return batches.isEmpty();
  }

  /** Ends the stream, and returns the unconfirmed batches. */
  public List<RowBatch> close() {
    List<RowBatch> unconfirmed = batches.stream().map(sent -> sent.batch).toList();
    batches.clear();
    chargeMemory(-rowBytes, -memoryBytes);
    setUnsent(0);
    pacer.remove(this);
    stream.close();
    return unconfirmed;
  }

  Pacer.Departure oldestDeparture() {
    return batches.element().departure;
  }

  private void chargeMemory(long moreRowBytes, long moreMemoryBytes) {
    rowBytes += moreRowBytes;
    memoryBytes += moreMemoryBytes;
    long bytes = isEmpty() ? 0 : memoryBytes - rowBytes + stream.heldBytes(rowBytes);
    arbiter.addMemory(bytes - chargedBytes);
    chargedBytes = bytes;
  }
}

package io.headwater.core.forward.pacing;

import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.TableStream;
import io.headwater.core.forward.LaneContext;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.schema.TableSchema;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An open stream and its unconfirmed batches, oldest first. */
public final class SendWindow {
  public final TableStream stream;

  /** The schema that was known when the stream was asked for. A stream keeps the one it saw. */
  public final @Nullable TableSchema schema;

  public final long openedNanos;
  private final SendArbiter turns;
  private final Pacer pacer;
  private final Deque<Sent> batches = new ArrayDeque<>();
  private long progressNanos;
  private boolean hasConfirmed;
  private long unsentRecords;
  private long rowBytes;
  private long memoryBytes;
  private long chargedBytes;

  /** Set when the stream takes no more batches, and closes once it is drained. */
  public boolean retiring;

  /** A batch in flight. */
  public static final class Sent {
    public final RowBatch batch;

    /** Null until the destination has answered. */
    public @Nullable List<RejectedRow> answer;

    Sent(RowBatch batch) {
      this.batch = batch;
    }
  }

  public SendWindow(
      TableStream stream, @Nullable TableSchema schema, LaneContext outlet, long nowNanos) {
    this.openedNanos = nowNanos;
    this.progressNanos = nowNanos;
    this.schema = schema;
    this.stream = stream;
    this.turns = outlet.turns();
    this.pacer = outlet.pacer();
  }

  /** Says how many records wait for this stream. */
  public void setUnsent(long records) {
    pacer.addUnsent(records - unsentRecords);
    unsentRecords = records;
  }

  public Sent add(RowBatch batch, long nowNanos) {
    Sent sent = new Sent(batch);
    pacer.sent(this, batch);
    if (batches.isEmpty()) {
      progressNanos = nowNanos;
    }
    batches.add(sent);
    rowBytes += batch.rowBytes();
    memoryBytes += batch.memoryBytes();
    charge();
    return sent;
  }

  /** Takes out the oldest batch, if it has its answer. */
  public @Nullable Sent pollAnswered(long nowNanos) {
    Sent oldest = batches.peek();
    if (oldest == null || oldest.answer == null) {
      return null;
    }
    batches.remove();
    rowBytes -= oldest.batch.rowBytes();
    memoryBytes -= oldest.batch.memoryBytes();
    charge();
    progressNanos = nowNanos;
    hasConfirmed = true;
    pacer.confirmed(this);
    return oldest;
  }

  public boolean hasConfirmed() {
    return hasConfirmed;
  }

  /** When the last ack came, or the first batch went out since. */
  long progressNanos() {
    return progressNanos;
  }

  public int size() {
    return batches.size();
  }

  public boolean isEmpty() {
    return batches.isEmpty();
  }

  /** Ends the stream, and returns what was left unconfirmed. */
  public List<RowBatch> close() {
    List<RowBatch> unconfirmed = batches.stream().map(sent -> sent.batch).toList();
    batches.clear();
    charge();
    setUnsent(0);
    pacer.remove(this);
    stream.close();
    return unconfirmed;
  }

  private void charge() {
    long bytes = batches.isEmpty() ? 0 : memoryBytes - rowBytes + stream.heldBytes(rowBytes);
    turns.addMemory(bytes - chargedBytes);
    chargedBytes = bytes;
  }
}

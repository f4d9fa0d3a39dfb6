package io.headwater.zerobus.flight;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.zerobus.arrow.ArrowEncoder;
import io.headwater.zerobus.arrow.ArrowMessage;
import io.headwater.zerobus.arrow.NotEncodableException;
import io.headwater.zerobus.flight.FlightFailure.Reason;
import io.headwater.zerobus.flight.FlightTable.Progress;
import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Sends a table's batches on a call that is ready. It encodes one at a time, and writes in order.
 *
 * <p>After the rotation signal, or at a batch that Arrow cannot carry, nothing more is written. The
 * stream ends once it is drained, so that the batches that fail are exactly those never sent.
 *
 * <p>The forwarder's window bounds the batches held here.
 */
final class FlightStream implements TableStream {
  private record Waiting(
      List<Row> rows, long rowBytes, CompletableFuture<List<RejectedRow>> done) {}

  /** A written batch, whose last row is the call's {@code endRow}th. */
  private record Sent(
      long[] sequences,
      long rowBytes,
      long releasedBytes,
      long endRow,
      CompletableFuture<List<RejectedRow>> done) {}

  private final Context context;
  private final FlightTable table;
  private final ArrowEncoder encoder;
  private final FlightCall call;
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private final Deque<Sent> sent = new ArrayDeque<>();
  private final AtomicLong releasedBytes = new AtomicLong();
  private long writtenRows;
  private boolean isEncoding;
  private @Nullable FlightFailure unsupported;
  private volatile @Nullable PartialAck partialAck;
  private volatile @Nullable DeliveryFailure ended;

  FlightStream(Context context, FlightTable table, ArrowEncoder encoder, FlightCall call) {
    this.context = context;
    this.table = table;
    this.encoder = encoder;
    this.call = call;
    call.onChange(this::step);
  }

  @Override
  public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
    DeliveryFailure failure = ended;
    if (failure != null) {
      return CompletableFuture.failedFuture(failure);
    }
    Waiting batch = new Waiting(rows, Row.bytesOf(rows), new CompletableFuture<>());
    post(
        () -> {
          waiting.add(batch);
          step();
        });
    return batch.done();
  }

  @Override
  public WireCost wireCost() {
    return table.encoding().wireCost();
  }

  @Override
  public long heldBytes(long unconfirmedRowBytes) {
    return unconfirmedRowBytes - releasedBytes.get();
  }

  @Override
  public @Nullable PartialAck partialAck() {
    return partialAck;
  }

  @Override
  public void close() {
    FlightFailure closed = new FlightFailure(Reason.CLOSED, "the stream was closed");
    FlightFailure unanswered = new FlightFailure(Reason.NO_REPLY, "no ack came");
    post(() -> call.close(call.isDrained() ? closed : unanswered));
  }

  private void step() {
    confirm();
    FlightFailure failure = call.failure();
    if (failure != null) {
      failTheRest(failure);
    } else if (unsupported == null && !call.isRotating()) {
      encodeNext();
    } else if (call.isDrained()) {
      FlightFailure rotated = new FlightFailure(Reason.ROTATED, "Zerobus asked for a new stream");
      call.close(Objects.requireNonNullElse(unsupported, rotated));
    }
  }

  private void confirm() {
    while (!sent.isEmpty() && sent.element().endRow <= call.confirmedRows()) {
      Sent batch = sent.remove();
      releasedBytes.addAndGet(-batch.releasedBytes);
      partialAck = null;
      table.confirmed(batch.rowBytes);
      batch.done.complete(List.of());
    }
    Sent oldest = sent.peek();
    if (oldest != null) {
      long[] sequences = oldest.sequences;
      int rows = (int) (call.confirmedRows() - (oldest.endRow - sequences.length));
      if (rows > 0) {
        partialAck = new PartialAck(sequences[0], sequences[rows - 1], rows);
        table.confirmed(0);
      }
    }
  }

  private void encodeNext() {
    Waiting next = waiting.peek();
    if (next != null && !isEncoding) {
      isEncoding = true;
      context
          .executeBlocking(() -> encode(next), false)
          .compose(messages -> call.connection().check().map(messages))
          .onComplete(this::encoded);
    }
  }

  /** Encodes a batch, unless the stream ended while the batch waited for a worker. Blocks. */
  private List<ArrowMessage> encode(Waiting batch) throws NotEncodableException {
    List<ArrowMessage> messages = ended == null ? encoder.encode(batch.rows()) : List.of();
    table.encoding().measure(batch.rowBytes(), messages);
    return messages;
  }

  private void encoded(AsyncResult<List<ArrowMessage>> result) {
    isEncoding = false;
    if (result.cause() instanceof NotEncodableException refused && refused.otherEncoder() != null) {
      table.encoding().prefer(refused.otherEncoder());
      unsupported = FlightFailure.notEncoded(Reason.OTHER_COLUMNS, refused);
    } else if (result.failed()) {
      unsupported = FlightFailure.notEncoded(Reason.UNSUPPORTED_ROWS, result.cause());
    } else if (call.failure() == null && !call.isRotating()) {
      Waiting batch = waiting.remove();
      long[] sequences = batch.rows().stream().mapToLong(Row::sequence).toArray();
      long wireBytes = result.result().stream().mapToLong(ArrowMessage::bytes).sum();
      long released = batch.rowBytes() - wireBytes;
      writtenRows += sequences.length;
      sent.add(new Sent(sequences, batch.rowBytes(), released, writtenRows, batch.done()));
      releasedBytes.addAndGet(released);
      result.result().forEach(call::write);
    }
    step();
  }

  private void failTheRest(FlightFailure why) {
    DeliveryFailure failure = ended;
    if (failure == null) {
      long waitingBytes = waiting.isEmpty() ? 0 : waiting.element().rowBytes();
      long oldestBytes = sent.isEmpty() ? waitingBytes : sent.element().rowBytes;
      failure =
          table.ended(why, new Progress(call.confirmedRows() > 0, sent.isEmpty(), oldestBytes));
    }
    while (!sent.isEmpty()) {
      sent.remove().done.completeExceptionally(failure);
    }
    while (!waiting.isEmpty()) {
      waiting.remove().done().completeExceptionally(failure);
    }
    ended = failure;
  }

  private void post(Runnable task) {
    try {
      context.runOnContext(now -> task.run());
    } catch (RejectedExecutionException clientClosed) {
      // Closing the client has ended the stream.
    }
  }
}

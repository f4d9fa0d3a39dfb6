package io.headwater.zerobus.standin;

import io.headwater.zerobus.standin.ZerobusStandIn.StoredRow;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.server.GrpcServerResponse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One open stream. A batch is checked when it arrives, and stored when it is acknowledged. */
final class IngestStream {
  private static final long NO_TIMER = -1;

  private record Pending(IngestMessages.Ingest batch, long dueNanos) {}

  private final Vertx vertx;
  private final Workspace workspace;
  private final Faults faults;
  private final String table;
  private final int number;
  private final GrpcServerResponse<Buffer, Buffer> response;
  private final Replies replies;
  private final boolean isArrow;
  private final StandInSchema schema;
  private final Deque<Pending> pending = new ArrayDeque<>();
  private Consumer<IngestStream> onEnd = stream -> {};
  private long nextOffset;
  private long rowsStored;

  /** How many rows of the first pending batch have been stored. */
  private int storedOfFirst;

  private long ackTimer = NO_TIMER;
  private long rotationTimer = NO_TIMER;
  private boolean silent;
  private boolean ended;

  /** Waits for the acks of the batches ahead. */
  private @Nullable StreamEnding lateRefusal;

  IngestStream(
      Vertx vertx,
      Workspace workspace,
      Faults faults,
      String table,
      int number,
      GrpcServerResponse<Buffer, Buffer> response,
      Replies replies) {
    this.vertx = vertx;
    this.workspace = workspace;
    this.faults = faults;
    this.table = table;
    this.number = number;
    this.response = response;
    this.replies = replies;
    isArrow = replies instanceof FlightMessages;
    StandInSchema shown = Objects.requireNonNull(workspace.schema(table));
    this.schema = faults.rescueIgnored ? new StandInSchema(shown.row(), null) : shown;
  }

  void start(Consumer<IngestStream> onEnd) {
    this.onEnd = onEnd;
    response.write(replies.opened(number));
    Faults.Rotation rotation = faults.rotation;
    if (rotation != null) {
      rotationTimer = after(rotation.age().toNanos(), () -> rotate(rotation.grace()));
    }
  }

  void rotate(Duration grace) {
    vertx.cancelTimer(rotationTimer);
    response.write(replies.closeSignal(grace));
    rotationTimer =
        after(
            grace.toNanos(),
            () ->
                end(
                    StreamEnding.numbered(
                        GrpcStatus.UNAVAILABLE, "The server closed the stream.", 6002)));
  }

  void take(IngestMessages.Ingest batch) {
    silent |= faults.silent;
    if (ended || silent || lateRefusal != null) {
      return;
    }
    StreamEnding refusal = refusal(batch);
    if (refusal == null) {
      nextOffset++;
      pending.add(new Pending(batch, System.nanoTime() + faults.ackDelay.toNanos()));
    } else if (faults.acksAheadOfRefusal && !pending.isEmpty()) {
      lateRefusal = refusal;
    } else {
      end(refusal);
    }
  }

  private @Nullable StreamEnding refusal(IngestMessages.Ingest batch) {
    if (faults.streamFailure != null && nextOffset >= faults.batchesBeforeFailure) {
      return faults.streamFailure;
    }
    if (batch.offset() != nextOffset) {
      return StreamEnding.numbered(
          GrpcStatus.INVALID_ARGUMENT,
          "Expected offset " + nextOffset + ", got " + batch.offset() + ".",
          4002);
    }
    return isArrow ? arrowRefusal(batch) : jsonRefusal(batch);
  }

  /** The rows' types were checked as they were read. */
  private @Nullable StreamEnding arrowRefusal(IngestMessages.Ingest batch) {
    return faults.refusedArrowRows != null
            && batch.rows().stream().anyMatch(faults.refusedArrowRows)
        ? new StreamEnding(GrpcStatus.INVALID_ARGUMENT, "Invalid record batch.")
        : null;
  }

  private @Nullable StreamEnding jsonRefusal(IngestMessages.Ingest batch) {
    for (int i = 0; i < batch.rows().size(); i += faults.checkOneRowIn) {
      String fault = schema.fault(batch.rows().get(i));
      if (fault != null && faults.rowRejection != null) {
        return new StreamEnding(GrpcStatus.INVALID_ARGUMENT, faults.rowRejection);
      }
      if (fault != null) {
        return StreamEnding.numbered(
            GrpcStatus.INVALID_ARGUMENT, "Record decoder/encoder error: " + fault + ".", 4044);
      }
    }
    return null;
  }

  int unacknowledged() {
    return pending.size();
  }

  /** Stores the batches whose delay is over, and sends one ack for them all unless told not to. */
  void acknowledgeDue() {
    if (ended || silent || faults.holdAcks) {
      return;
    }
    long nowNanos = System.nanoTime();
    Faults.Cutoff cutoff = isArrow ? faults.arrowCutoff : null;
    while (isDue(nowNanos)) {
      long room = isArrow ? faults.arrowRowsPerAck : Integer.MAX_VALUE;
      long upToRows = Math.min(rowsStored + room, cutoff == null ? Long.MAX_VALUE : cutoff.rows());
      long upToOffset = -1;
      while (isDue(nowNanos) && rowsStored < upToRows) {
        upToOffset = storeFirst(upToRows - rowsStored);
      }
      if (upToOffset >= 0) {
        response.write(replies.ack(upToOffset, rowsStored));
      }
      if (cutoff != null && rowsStored >= cutoff.rows()) {
        faults.arrowCutoff = null;
        end(cutoff.ending());
      }
    }
    if (pending.isEmpty() && lateRefusal != null) {
      end(lateRefusal);
    }
    if (!pending.isEmpty() && ackTimer == NO_TIMER) {
      ackTimer =
          after(
              pending.element().dueNanos() - nowNanos,
              () -> {
                ackTimer = NO_TIMER;
                acknowledgeDue();
              });
    }
  }

  private boolean isDue(long nowNanos) {
    return !pending.isEmpty() && pending.element().dueNanos() - nowNanos <= 0;
  }

  /** Returns the batch's offset even if some of its rows remain, so only the count is true. */
  private long storeFirst(long mostRows) {
    IngestMessages.Ingest batch = pending.element().batch();
    int end = storedOfFirst + (int) Math.min(mostRows, batch.rows().size() - storedOfFirst);
    for (String row : batch.rows().subList(storedOfFirst, end)) {
      workspace.store(new StoredRow(table, row, number, isArrow));
    }
    rowsStored += end - storedOfFirst;
    storedOfFirst = end;
    if (end == batch.rows().size()) {
      pending.remove();
      storedOfFirst = 0;
    }
    return batch.offset();
  }

  void end(StreamEnding ending) {
    if (!ended) {
      lost();
      ending.send(response);
    }
  }

  /** Ends the stream with no word to the client. */
  void lost() {
    ended = true;
    vertx.cancelTimer(ackTimer);
    vertx.cancelTimer(rotationTimer);
    while (faults.storeUnacknowledged && !pending.isEmpty()) {
      storeFirst(Long.MAX_VALUE);
    }
    pending.clear();
    onEnd.accept(this);
  }

  private long after(long nanos, Runnable action) {
    return vertx.setTimer(TimeUnit.NANOSECONDS.toMillis(nanos) + 1, timer -> action.run());
  }
}

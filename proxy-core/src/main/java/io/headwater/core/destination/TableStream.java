package io.headwater.core.destination;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An open, ordered way into one table. After any failure it is thrown away. No call blocks. */
public interface TableStream {
  /**
   * Sends one batch; several may be in flight. The futures complete in the order of the calls, on
   * any thread, and a stream that fails, fails all that are left with one {@link DeliveryFailure}.
   *
   * @return the rows that the destination named as bad; all the others are delivered
   */
  CompletableFuture<List<RejectedRow>> send(List<Row> rows);

  /** The bytes that the link carries for each byte of rows: below 1 if the stream compresses. */
  default double compressionRatio() {
    return 1;
  }

  /**
   * The bytes that each batch costs on top of its {@link #compressionRatio}, however few its rows.
   */
  default int wireOverheadBytes() {
    return 0;
  }

  /** The confirmed part of the oldest unconfirmed batch, if any. It outlasts the stream's end. */
  default @Nullable PartialAck partialAck() {
    return null;
  }

  /**
   * The memory that it has freed so far, by keeping unconfirmed rows only in compressed form.
   * Negative if they must count for more than their bytes.
   */
  default long releasedBytes() {
    return 0;
  }

  /** Ends the stream without waiting for batches in flight, whose futures may never complete. */
  void close();
}

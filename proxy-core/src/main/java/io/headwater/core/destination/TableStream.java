package io.headwater.core.destination;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An open stream of batches into one table, which keeps their order. After any failure it is thrown
 * away. No call blocks.
 */
public interface TableStream {
  /**
   * Sends one batch; several may be in flight. The futures complete in the order of the calls, on
   * any thread, and a stream that fails, fails all that are left with one {@link DeliveryFailure}.
   *
   * @return the rows that the destination named as bad; all the others are delivered
   */
  CompletableFuture<List<RejectedRow>> send(List<Row> rows);

  /** What its batches have lately cost on the link. */
  default WireCost wireCost() {
    return WireCost.UNCOMPRESSED;
  }

  /** The confirmed part of the oldest unconfirmed batch, if any. It outlasts the stream's end. */
  default @Nullable PartialAck partialAck() {
    return null;
  }

  /** The memory that its unconfirmed rows take, given their size as JSON. Less if compressed. */
  default long heldBytes(long unconfirmedRowBytes) {
    return unconfirmedRowBytes;
  }

  /** Ends the stream without waiting for batches in flight, whose futures may never complete. */
  void close();
}

package io.headwater.core.destination;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An open stream of batches into one table, which keeps their order. After any failure the stream
 * is thrown away. No call blocks.
 */
public interface TableStream {
  /**
   * Sends one batch; several may be in flight. The futures complete in the order of the calls, on
   * any thread, and a stream that fails, fails all that are left with one {@link DeliveryFailure}.
   *
   * @return the rows that the destination named as bad; all the others are delivered
   */
  CompletableFuture<List<RejectedRow>> send(List<Row> rows);

  /** The recent cost of this stream's batches on the link. */
  default WireCost wireCost() {
    return WireCost.UNCOMPRESSED;
  }

  /** The confirmed part of the oldest unconfirmed batch, or null. Valid after a close too. */
  default @Nullable PartialAck partialAck() {
    return null;
  }

  /** The memory that unconfirmed rows of this JSON size take: less if they are compressed. */
  default long heldBytes(long unconfirmedRowBytes) {
    return unconfirmedRowBytes;
  }

  /** Ends the stream without waiting for batches in flight, whose futures may never complete. */
  void close();

  /**
   * A row that the destination identified and refused.
   *
   * @param index its place in its batch, from 0
   */
  public record RejectedRow(int index, String reason) {}

  /**
   * The cost of a stream's batches on the link.
   *
   * @param ratio the bytes on the link for each byte of rows: below 1 if the stream compresses
   * @param overheadBytes what each batch costs on top of that, however few its rows
   */
  public record WireCost(double ratio, int overheadBytes) {
    public static final WireCost UNCOMPRESSED = new WireCost(1, 0);

    public boolean isCompressed() {
      return ratio < 1;
    }
  }

  /**
   * The first rows of a batch, which the destination confirmed ahead of the rest.
   *
   * @param firstSequence the {@link Row#sequence} of the batch's first row
   * @param lastSequence the sequence of the last row that is confirmed
   * @param rows how many are confirmed: at least one, and not all
   */
  public record PartialAck(long firstSequence, long lastSequence, int rows) {}
}

package io.headwater.zerobus.flight;

import io.headwater.core.destination.CompressionEstimator;
import io.headwater.core.destination.TableStream.WireCost;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Sizes;
import io.headwater.zerobus.arrow.ArrowEncoder;
import io.headwater.zerobus.arrow.ArrowMessage;
import io.headwater.zerobus.arrow.NotEncodableException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What each of a table's streams learns for the next: which columns its rows fill, and what its
 * batches cost on the link. The cost is a fixed overhead plus a share of the rows' bytes. With one
 * ratio alone, small batches would make the pacer send ever smaller ones. Thread-safe.
 */
public final class TableEncoding {
  /** The compression ratio to assume at first, which is several times the usual one. */
  private static final double FIRST_GUESS = 0.3;

  /** The lowest first guess. With it, an incompressible batch takes a third of the ack timeout. */
  private static final double LEAST_GUESS = 0.1;

  private final CompressionEstimator allTables;
  private final CompressionEstimator share;
  private volatile int overheadBytes = Sizes.KB;
  private volatile @Nullable ArrowEncoder preferred;

  /** Starts from the compression that {@code allTables} has measured, and adds to that. */
  public TableEncoding(CompressionEstimator allTables) {
    this.allTables = allTables;
    this.share = new CompressionEstimator(Math.max(LEAST_GUESS, allTables.ratio()));
  }

  /** The estimator that all of a destination's tables share. */
  public static CompressionEstimator firstGuess() {
    return new CompressionEstimator(FIRST_GUESS);
  }

  ArrowEncoder encoderFor(TableSchema schema) throws NotEncodableException {
    ArrowEncoder encoder = preferred;
    return encoder != null && encoder.schema().equals(schema) ? encoder : ArrowEncoder.of(schema);
  }

  /** Has later streams use this encoder, for as long as the table's schema stays the same. */
  void prefer(ArrowEncoder encoder) {
    preferred = encoder;
  }

  WireCost wireCost() {
    return new WireCost(share.ratio(), overheadBytes);
  }

  void measure(long rowBytes, List<ArrowMessage> messages) {
    if (!messages.isEmpty()) {
      // For each buffer that the header lists, the body has a length and some padding.
      int overhead = messages.get(0).header().length * 3 / 2;
      overheadBytes = overhead;
      long wireBytes = messages.stream().mapToLong(ArrowMessage::bytes).sum() - overhead;
      share.measure(rowBytes, wireBytes);
      allTables.measure(rowBytes, wireBytes);
    }
  }
}

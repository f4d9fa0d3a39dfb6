package io.headwater.core.destination;

import io.headwater.core.text.Sizes;

/** Estimates {@link WireCost#ratio} from recent batches. Thread-safe. */
public final class CompressionEstimator {
  /** The lowest ratio. It bounds the overshoot when rows that were alike start to differ. */
  private static final double LEAST = 0.03;

  /** A smaller batch is nearly all overhead, and says nothing of the ratio. */
  private static final int LEAST_SAMPLE_BYTES = 2 * Sizes.KB;

  /** The estimate so far weighs as much as a batch of this size. */
  private static final int PAST_BYTES = 16 * Sizes.KB;

  private double ratio;

  /** {@code firstGuess} should be high, so that the first batch errs on the small side. */
  public CompressionEstimator(double firstGuess) {
    ratio = firstGuess;
  }

  public synchronized double ratio() {
    return ratio;
  }

  /** Updates the estimate from a batch's size as JSON and its size on the wire. */
  public synchronized void measure(long rowBytes, long wireBytes) {
    if (rowBytes >= LEAST_SAMPLE_BYTES) {
      ratio = Math.max(LEAST, (ratio * PAST_BYTES + wireBytes) / (PAST_BYTES + rowBytes));
    }
  }
}

package io.headwater.core.uplink;

import io.headwater.core.text.Sizes;

/**
 * How a month's bytes are spread: about a day's share at once, and the rest evenly.
 *
 * @param monthlyBytes 0 for no budget
 */
record MonthlyBudget(long monthlyBytes) {
  private static final int DAYS = 30;

  /** Enough to sign in, read a schema, open a stream and send some rows. */
  private static final long LEAST_ADVANCE_BYTES = 64L * Sizes.KB;

  /** Ten times what that set-up usually costs. */
  private static final long INSTALMENT_BYTES = 256L * Sizes.KB;

  boolean isSet() {
    return monthlyBytes > 0;
  }

  /** What may have been spent when this share of the month has passed. */
  long allowance(double share) {
    return advanceBytes() + (long) (spreadBytes() * share);
  }

  /** What a spent allowance must have regained before records go again. */
  long instalmentBytes() {
    return Math.min(INSTALMENT_BYTES, advanceBytes());
  }

  /** The part that is spread evenly. */
  long spreadBytes() {
    return monthlyBytes - advanceBytes();
  }

  private long advanceBytes() {
    return Math.min(monthlyBytes, Math.max(LEAST_ADVANCE_BYTES, monthlyBytes / DAYS));
  }
}

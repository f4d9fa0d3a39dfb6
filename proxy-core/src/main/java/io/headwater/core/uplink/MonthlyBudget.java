package io.headwater.core.uplink;

import io.headwater.core.text.Sizes;

/**
 * How a month's bytes are spread: about a day's share at once, and the rest evenly.
 *
 * @param monthlyBytes 0 for no budget
 */
record MonthlyBudget(long monthlyBytes) {
  private static final int DAYS = 30;

  /** The least advance: enough to sign in, read a schema, open a stream and send some rows. */
  private static final long LEAST_ADVANCE_BYTES = 64L * Sizes.KB;

  /** Ten times the usual cost of setting up a stream. */
  private static final long INSTALMENT_BYTES = 256L * Sizes.KB;

  boolean isSet() {
    return monthlyBytes > 0;
  }

  /** The bytes that may have been spent when this share of the month has passed. */
  long allowance(double share) {
    return advanceBytes() + (long) (spreadBytes() * share);
  }

  /** The bytes that a spent allowance must regain before records are sent again. */
  long instalmentBytes() {
    return Math.min(INSTALMENT_BYTES, advanceBytes());
  }

  /** The part of the budget that is spread evenly over the month. */
  long spreadBytes() {
    return monthlyBytes - advanceBytes();
  }

  private long advanceBytes() {
    return Math.min(monthlyBytes, Math.max(LEAST_ADVANCE_BYTES, monthlyBytes / DAYS));
  }
}

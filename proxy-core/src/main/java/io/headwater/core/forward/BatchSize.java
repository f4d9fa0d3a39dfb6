package io.headwater.core.forward;

import io.headwater.core.model.Sizes;
import java.time.Duration;

/**
 * The bytes in a batch. On an uplink too slow to carry a full one before the ack timeout, resending
 * it would never end, so a timeout shrinks it and quick acks let it grow back.
 */
final class BatchSize {
  private static final int SMALLEST_BYTES = 4 * Sizes.KB;

  private final int maxBytes;
  private final long quickNanos;
  private int bytes;

  BatchSize(int maxBytes, Duration ackTimeout) {
    this.maxBytes = maxBytes;
    this.quickNanos = quickNanos(ackTimeout);
    this.bytes = maxBytes;
  }

  /** An ack that comes sooner than this shows that the uplink has room. */
  static long quickNanos(Duration ackTimeout) {
    return ackTimeout.toNanos() / 8;
  }

  int bytes() {
    return bytes;
  }

  void timedOut() {
    bytes = Math.min(maxBytes, Math.max(SMALLEST_BYTES, bytes / 4));
  }

  void confirmedAfter(long nanos) {
    if (nanos < quickNanos) {
      bytes = (int) Math.min(maxBytes, 2L * bytes);
    }
  }
}

package io.headwater.core.forward;

import io.headwater.core.model.Sizes;
import java.time.Duration;

/**
 * The bytes that a destination may have unconfirmed. A fast uplink needs many, to stay busy until
 * the acks come. On a slow or failing one they would only hold memory, so the size grows with quick
 * acks alone.
 */
final class WindowSize {
  private static final long FIRST_BYTES = 4L * Sizes.MB;

  private final long minBytes;
  private final long maxBytes;
  private final long quickNanos;
  private long bytes;

  WindowSize(long maxBytes, Duration ackTimeout) {
    this.minBytes = Math.min(FIRST_BYTES, maxBytes);
    this.maxBytes = maxBytes;
    this.quickNanos = BatchSize.quickNanos(ackTimeout);
    this.bytes = minBytes;
  }

  long maxBytes() {
    return maxBytes;
  }

  long bytes() {
    return bytes;
  }

  void confirmed(long batchBytes, long afterNanos) {
    bytes =
        afterNanos < quickNanos
            ? Math.min(maxBytes, bytes + batchBytes)
            : Math.max(minBytes, bytes - batchBytes);
  }

  /** What was in flight has to be sent again. */
  void failed() {
    bytes = minBytes;
  }
}

package io.headwater.kafka.batch;

import io.headwater.core.text.Sizes;

/** The memory that one request may still take, over all its batches. */
public final class DecodeAllowance {
  /** Room for the envelopes of a request whose payloads are just within the limit. */
  private static final int ENVELOPE_SLACK_BYTES = Sizes.MB;

  private final int requestBytes;
  private long inflatedBytes;
  private long heldBytes;

  public DecodeAllowance(int requestBytes) {
    this.requestBytes = requestBytes;
  }

  int requestBytes() {
    return requestBytes;
  }

  void inflate(long bytes) throws BatchRefusal {
    inflatedBytes += bytes;
    if (inflatedBytes > requestBytes) {
      throw BatchRefusal.tooLarge("the request, after decompression,", requestBytes);
    }
  }

  /** Charges the memory that decoding takes, which for tiny records is many times their size. */
  void hold(long bytes) throws BatchRefusal {
    heldBytes += bytes;
    if (heldBytes > (long) requestBytes + ENVELOPE_SLACK_BYTES) {
      throw BatchRefusal.tooLarge("the memory to decode the request", requestBytes);
    }
  }
}

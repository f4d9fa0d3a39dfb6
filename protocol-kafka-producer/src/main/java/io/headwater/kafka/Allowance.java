package io.headwater.kafka;

import io.headwater.core.model.Sizes;

/** What one request may still take, over all its batches. */
final class Allowance {
  /** Room for the envelopes of a request whose payloads are just within the limit. */
  private static final int ENVELOPE_SLACK_BYTES = Sizes.MB;

  private final int requestBytes;
  private long inflatedBytes;
  private long heldBytes;

  Allowance(int requestBytes) {
    this.requestBytes = requestBytes;
  }

  int requestBytes() {
    return requestBytes;
  }

  /** Throws unless so many more bytes may be decompressed. */
  void requireRoom(long bytes) throws BatchRefusal {
    if (inflatedBytes + bytes > requestBytes) {
      throw BatchRefusal.tooLarge("the request, after decompression,", requestBytes);
    }
  }

  void inflate(long bytes) throws BatchRefusal {
    requireRoom(bytes);
    inflatedBytes += bytes;
  }

  /** Charges the memory of decoded records, which for tiny ones is many times their size. */
  void hold(long bytes) throws BatchRefusal {
    heldBytes += bytes;
    if (heldBytes > (long) requestBytes + ENVELOPE_SLACK_BYTES) {
      throw BatchRefusal.tooLarge("the request, with its records' envelopes,", requestBytes);
    }
  }
}

package io.headwater.grpc.server;

import io.headwater.core.limits.Gunzip;
import io.headwater.core.model.Refusal;
import java.io.IOException;

/**
 * One whole gRPC message as it was sent, which may be compressed.
 *
 * @param chargedBytes what it was charged while unfinished
 */
record ReceivedMessage(byte[] bytes, boolean gzip, long chargedBytes) {
  /** A waiting message's memory beyond its bytes, counted so that tiny ones are bounded too. */
  private static final int OVERHEAD_BYTES = 64;

  /** The message's charge. It never falls, which would end an overdraft that is still in use. */
  long cost() {
    return Math.max(chargedBytes, bytes.length + OVERHEAD_BYTES);
  }

  byte[] unpack(int maxBytes) throws Refusal {
    if (!gzip) {
      return bytes;
    }
    try {
      int size =
          Gunzip.measure(bytes, maxBytes)
              .orElseThrow(() -> tooLarge("the decompressed message", maxBytes));
      return Gunzip.unpack(bytes, size);
    } catch (IOException e) {
      throw Refusal.undecodable("the message is not valid gzip");
    }
  }

  static Refusal tooLarge(String what, int maxBytes) {
    return new Refusal(
        Refusal.Kind.TOO_LARGE, what + " is over the limit of " + maxBytes + " bytes");
  }
}

package io.headwater.core.grpc;

import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sizes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.GZIPInputStream;

/** One whole message, as it was sent. */
record Frame(byte[] bytes, boolean gzip) {
  /** What a waiting message costs in memory beside its bytes, so that tiny ones are bounded too. */
  private static final int OVERHEAD_BYTES = 64;

  private static final int BUFFER_BYTES = 8 * Sizes.KB;

  int cost() {
    return bytes.length + OVERHEAD_BYTES;
  }

  /** Unpacks in two passes, so that only a sound message within the limit gets any memory. */
  byte[] unpack(int maxBytes) throws Refusal {
    if (!gzip) {
      return bytes;
    }
    try {
      byte[] plain = new byte[measure(maxBytes)];
      try (InputStream in = inflate()) {
        in.readNBytes(plain, 0, plain.length);
      }
      return plain;
    } catch (IOException e) {
      throw new Refusal(Refusal.Kind.UNDECODABLE, "the message is not valid gzip");
    }
  }

  private int measure(int maxBytes) throws IOException, Refusal {
    byte[] scratch = new byte[BUFFER_BYTES];
    int size = 0;
    try (InputStream in = inflate()) {
      for (int read = in.read(scratch); read >= 0; read = in.read(scratch)) {
        if (read > maxBytes - size) {
          throw tooLarge("the decompressed message", maxBytes);
        }
        size += read;
      }
    }
    // The JDK passes over whatever follows a member, which would lose it.
    if (ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 4) != size) {
      throw new IOException("other bytes follow the first member");
    }
    return size;
  }

  private InputStream inflate() throws IOException {
    return new GZIPInputStream(new ByteArrayInputStream(bytes), BUFFER_BYTES);
  }

  static Refusal tooLarge(String what, int maxBytes) {
    return new Refusal(
        Refusal.Kind.TOO_LARGE, what + " is over the limit of " + maxBytes + " bytes");
  }
}

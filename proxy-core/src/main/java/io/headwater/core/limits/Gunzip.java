package io.headwater.core.limits;

import io.headwater.core.text.Sizes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.zip.GZIPInputStream;

/** Unpacks gzip in two passes, so that only a sound stream within the limit gets any memory. */
public final class Gunzip {
  private static final int BUFFER_BYTES = 8 * Sizes.KB;
  private static final int TRAILER_BYTES = 8;

  private Gunzip() {}

  /** Checks the whole stream. Returns the size that it unpacks to, or none if over the limit. */
  public static OptionalInt measure(byte[] packed, int maxBytes) throws IOException {
    byte[] scratch = new byte[BUFFER_BYTES];
    try (Members members = new Members(packed)) {
      int size = 0;
      for (int read = members.read(scratch); read >= 0; read = members.read(scratch)) {
        if (read > maxBytes - size) {
          return OptionalInt.empty();
        }
        size += read;
      }
      members.requireNothingLeft();
      return OptionalInt.of(size);
    }
  }

  public static byte[] unpack(byte[] packed, int measuredSize) throws IOException {
    byte[] plain = new byte[measuredSize];
    try (Members members = new Members(packed)) {
      members.readNBytes(plain, 0, measuredSize);
      return plain;
    }
  }

  /** Detects a later gzip member's broken header, which the JDK takes for the stream's end. */
  private static final class Members extends GZIPInputStream {
    private int unreadAtLastFill;

    Members(byte[] packed) throws IOException {
      super(new ByteArrayInputStream(packed), BUFFER_BYTES);
    }

    @Override
    protected void fill() throws IOException {
      super.fill();
      unreadAtLastFill = in.available();
    }

    void requireNothingLeft() throws IOException {
      if (unreadAtLastFill + inf.getRemaining() != TRAILER_BYTES) {
        throw new IOException("other bytes follow its end");
      }
    }
  }
}

package io.headwater.rest;

import io.headwater.core.model.Sizes;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.zip.GZIPInputStream;

/** Unpacks a body in two passes, so that only a sound one within the limit gets any memory. */
final class Gzip {
  private static final int BUFFER_BYTES = 8 * Sizes.KB;
  private static final int TRAILER_BYTES = 8;

  private Gzip() {}

  /** Checks the whole stream, and returns the size that it unpacks to. */
  static int measure(byte[] packed, int maxBytes) throws HttpError {
    byte[] scratch = new byte[BUFFER_BYTES];
    try (Members members = new Members(packed)) {
      int size = 0;
      for (int read = members.read(scratch); read >= 0; read = members.read(scratch)) {
        if (read > maxBytes - size) {
          throw HttpError.tooLarge("the decompressed body", maxBytes);
        }
        size += read;
      }
      members.requireNothingLeft();
      return size;
    } catch (IOException e) {
      throw invalid(e);
    }
  }

  static byte[] unpack(byte[] packed, int measuredSize) throws HttpError {
    byte[] plain = new byte[measuredSize];
    try (Members members = new Members(packed)) {
      members.readNBytes(plain, 0, measuredSize);
      return plain;
    } catch (IOException e) {
      throw invalid(e);
    }
  }

  private static HttpError invalid(IOException cause) {
    String detail = cause instanceof EOFException ? "it ends early" : cause.getMessage();
    return new HttpError(HttpError.Code.INVALID_PAYLOAD, "the body is not valid gzip: " + detail);
  }

  /** The JDK takes a broken header of a later member for the end, which would lose that member. */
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

package io.headwater.rest;

import io.headwater.core.limits.Gunzip;
import java.io.EOFException;
import java.io.IOException;

/** {@link Gunzip} for a body, with HTTP's errors. */
final class Gzip {
  private Gzip() {}

  static int measure(byte[] packed, int maxBytes) throws HttpError {
    try {
      return Gunzip.measure(packed, maxBytes)
          .orElseThrow(() -> HttpError.tooLarge("the decompressed body", maxBytes));
    } catch (IOException e) {
      throw invalid(e);
    }
  }

  static byte[] unpack(byte[] packed, int measuredSize) throws HttpError {
    try {
      return Gunzip.unpack(packed, measuredSize);
    } catch (IOException e) {
      throw invalid(e);
    }
  }

  private static HttpError invalid(IOException cause) {
    String detail = cause instanceof EOFException ? "it ends early" : cause.getMessage();
    return new HttpError(HttpError.Code.INVALID_PAYLOAD, "the body is not valid gzip: " + detail);
  }
}

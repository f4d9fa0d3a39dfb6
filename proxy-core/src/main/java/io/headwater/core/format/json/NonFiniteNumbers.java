package io.headwater.core.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.value.FailedReading;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** Replaces the bare {@code nan} and {@code inf} that firmware prints for a failed reading. */
final class NonFiniteNumbers {
  private static final byte[] NULL = "null".getBytes(UTF_8);

  private NonFiniteNumbers() {}

  /** The JSON with each such value replaced by null; or null if it has none. */
  static byte @Nullable [] toNull(byte[] json, boolean outsideObjects) {
    ByteArrayOutputStream mended = null;
    int copied = 0;
    int depth = 0;
    int at = 0;
    while (at < json.length) {
      int end = tokenEnd(json, at);
      if (json[at] == '{' || json[at] == '}') {
        depth += json[at] == '{' ? 1 : -1;
      } else if ((depth > 0 || outsideObjects) && isNonFinite(json, at, end)) {
        mended = mended == null ? new ByteArrayOutputStream(json.length + 16) : mended;
        mended.write(json, copied, at - copied);
        mended.writeBytes(NULL);
        copied = end;
      }
      at = end;
    }
    if (mended == null) {
      return null;
    }
    mended.write(json, copied, json.length - copied);
    return mended.toByteArray();
  }

  private static boolean isNonFinite(byte[] json, int start, int end) {
    int length = end - start;
    return length >= 3
        && length <= FailedReading.IN_JSON.maxChars()
        && FailedReading.IN_JSON.matches(new String(json, start, length, ISO_8859_1));
  }

  /** The end of the string, bare word or single other byte that starts here. */
  private static int tokenEnd(byte[] json, int start) {
    int at = start + 1;
    if (json[start] == '"') {
      while (at < json.length && json[at] != '"') {
        at += json[at] == '\\' ? 2 : 1;
      }
      return Math.min(at + 1, json.length);
    }
    while (isWordByte(json[start]) && at < json.length && isWordByte(json[at])) {
      at++;
    }
    return at;
  }

  private static boolean isWordByte(byte value) {
    return Character.isLetterOrDigit(value) || value == '+' || value == '-' || value == '.';
  }
}

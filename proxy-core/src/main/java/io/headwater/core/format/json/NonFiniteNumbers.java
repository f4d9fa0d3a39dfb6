package io.headwater.core.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.json.JsonEditor;
import io.headwater.core.value.FailedReading;

/** Replaces the bare {@code nan} and {@code inf} that firmware prints for a failed reading. */
final class NonFiniteNumbers {

  private NonFiniteNumbers() {}

  /** The JSON with each such value replaced by null; the same array, if it has none. */
  static byte[] toNull(byte[] json, boolean outsideObjects) {
    JsonEditor editor = new JsonEditor(json);
    int depth = 0;
    for (int at = 0, end; at < json.length; at = end) {
      end = tokenEnd(json, at);
      if (json[at] == '{' || json[at] == '}') {
        depth += json[at] == '{' ? 1 : -1;
      } else if ((depth > 0 || outsideObjects) && isNonFinite(json, at, end)) {
        editor.replace(at, end, "null");
      }
    }
    return editor.result();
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

package io.headwater.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Checks that bytes are UTF-8, and finds where their text begins and ends. */
public final class Utf8 {
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private static final long HIGH_BITS = 0x8080808080808080L;

  private Utf8() {}

  static boolean isJsonSpace(byte character) {
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
  }

  /** Where the text begins, after any byte-order mark. */
  public static int textStart(byte[] bytes) {
    int mark = BYTE_ORDER_MARK.length;
    return bytes.length >= mark && Arrays.equals(bytes, 0, mark, BYTE_ORDER_MARK, 0, mark)
        ? mark
        : 0;
  }

  /** Where the text ends, before white space and the zero byte that C firmware may append. */
  public static int textEnd(byte[] bytes) {
    int end = bytes.length;
    while (end > 0 && (bytes[end - 1] == 0 || Character.isWhitespace(bytes[end - 1]))) {
      end--;
    }
    return end;
  }

  /** The offset of the first byte that is not UTF-8, or -1 if all are. */
  public static int firstInvalid(byte[] bytes) {
    int ascii = 0;
    ByteBuffer all = ByteBuffer.wrap(bytes);
    while (ascii <= bytes.length - Long.BYTES && (all.getLong(ascii) & HIGH_BITS) == 0) {
      ascii += Long.BYTES;
    }
    while (ascii < bytes.length && bytes[ascii] >= 0) {
      ascii++;
    }
    if (ascii == bytes.length) {
      return -1;
    }
    ByteBuffer rest = all.position(ascii);
    CharBuffer scratch = CharBuffer.allocate(256);
    CharsetDecoder decoder = UTF_8.newDecoder();
    CoderResult result;
    do {
      result = decoder.decode(rest, scratch.clear(), true);
    } while (result.isOverflow());
    return result.isError() ? rest.position() : -1;
  }

  /** Whether the bytes are UTF-8 with few control characters, which take six bytes each in JSON. */
  public static boolean isText(byte[] bytes) {
    long controls = 0;
    for (byte next : bytes) {
      if (next >= 0 && next < ' ' && next != '\t' && next != '\n' && next != '\r') {
        controls++;
      }
    }
    return controls <= 1 + bytes.length / 16 && firstInvalid(bytes) < 0;
  }

  /**
   * The bytes as text for a person, with {@code \xNN} for each that is not UTF-8 or is a control
   * character. Null if over a third are, since the bytes are then binary.
   */
  public static @Nullable String escaped(byte[] bytes) {
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    CharBuffer run = CharBuffer.allocate(bytes.length);
    CharsetDecoder decoder = UTF_8.newDecoder();
    StringBuilder text = new StringBuilder();
    int escapes = 0;
    while (rest.hasRemaining()) {
      boolean endsInvalid = decoder.decode(rest, run.clear(), true).isError();
      for (run.flip(); run.hasRemaining(); ) {
        char next = run.get();
        boolean isControl = next < ' ' && !isJsonSpace((byte) next);
        text.append(isControl ? escape(next) : String.valueOf(next));
        escapes += isControl ? 1 : 0;
      }
      if (endsInvalid) {
        text.append(escape(rest.get() & 0xFF));
        escapes++;
      }
    }
    return 3 * escapes > bytes.length ? null : text.toString();
  }

  private static String escape(int value) {
    return "\\x%02X".formatted(value);
  }

  /** The index of the first surrogate that is not half of a pair, or -1. UTF-8 cannot hold one. */
  public static int firstLoneSurrogate(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && Character.isBmpCodePoint(text.codePointAt(i++))) {
        return i - 1;
      }
    }
    return -1;
  }
}

package io.headwater.grpc.arrow;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * One row's JSON, up to a limit. Unlike a JSON library it also writes what is wrong, such as text
 * that is not UTF-8, so that the row's dead letter has all that was sent.
 */
final class JsonBuffer {
  private static final int MAX_LONG_CHARS = 20;

  /** The bytes that are encoded at a time. A multiple of three needs no padding. */
  private static final int BASE64_STEP = 3 * 1024;

  private final int maxBytes;
  private byte[] bytes = new byte[256];
  private int size;
  private long takenBack;
  private @Nullable String fault;

  /** Thrown by a write that would pass the limit. */
  static final class Overflow extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Overflow() {
      super(null, null, false, false);
    }
  }

  JsonBuffer(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  int size() {
    return size;
  }

  /** All the bytes ever written, which measures the work done. */
  long totalBytes() {
    return takenBack + size;
  }

  byte at(int position) {
    return bytes[position];
  }

  /** Removes the bytes from a position on, and returns at most {@code maxLength} of them. */
  byte[] takeFrom(int position, int maxLength) {
    byte[] taken =
        Arrays.copyOfRange(bytes, position, position + Math.min(maxLength, size - position));
    takenBack += size - position;
    size = position;
    return taken;
  }

  /** Notes a value that JSON cannot hold, and writes text that no replay can take for JSON. */
  void fault(String what, String standIn) {
    fault = fault == null ? what : fault;
    ascii(standIn);
  }

  /** The first fault since the last call, or null. */
  @Nullable String takeFault() {
    String first = fault;
    fault = null;
    return first;
  }

  void add(char ascii) {
    reserve(1);
    bytes[size++] = (byte) ascii;
  }

  void add(byte[] json) {
    reserve(json.length);
    System.arraycopy(json, 0, bytes, size, json.length);
    size += json.length;
  }

  void ascii(String text) {
    reserve(text.length());
    for (int i = 0; i < text.length(); i++) {
      bytes[size++] = (byte) text.charAt(i);
    }
  }

  /** Writes a string that has nothing to escape. */
  void quoted(String ascii) {
    add('"');
    ascii(ascii);
    add('"');
  }

  void number(long value) {
    if (size + MAX_LONG_CHARS <= Math.min(bytes.length, maxBytes)) {
      size = NumberOutput.outputLong(value, bytes, size);
    } else {
      ascii(Long.toString(value));
    }
  }

  void string(ByteBuffer utf8) {
    add('"');
    for (int i = utf8.position(); i < utf8.limit(); i++) {
      byte next = utf8.get(i);
      switch (next) {
        case '"' -> ascii("\\\"");
        case '\\' -> ascii("\\\\");
        case '\n' -> ascii("\\n");
        case '\r' -> ascii("\\r");
        case '\t' -> ascii("\\t");
        default -> {
          if (next >= 0 && next < ' ') {
            ascii("\\u00" + HexFormat.of().toHexDigits(next));
          } else {
            add((char) (next & 0xFF));
          }
        }
      }
    }
    add('"');
  }

  void base64(ByteBuffer binary) {
    add('"');
    for (int at = binary.position(); at < binary.limit(); at += BASE64_STEP) {
      byte[] step = new byte[Math.min(BASE64_STEP, binary.limit() - at)];
      binary.get(at, step);
      add(Base64.getEncoder().encode(step));
    }
    add('"');
  }

  private void reserve(int more) {
    if (more > maxBytes - size) {
      throw new Overflow();
    } else if (more > bytes.length - size) {
      long grown = Math.max((long) size + more, 2L * bytes.length);
      bytes = Arrays.copyOf(bytes, (int) Math.min(grown, maxBytes));
    }
  }
}

package io.headwater.core.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Checks that bytes are UTF-8. */
public final class Utf8 {
  private Utf8() {}

  /** The offset of the first byte that is not UTF-8, or -1 if all are. */
  public static int firstInvalid(byte[] bytes) {
    int ascii = 0;
    while (ascii < bytes.length && bytes[ascii] >= 0) {
      ascii++;
    }
    if (ascii == bytes.length) {
      return -1;
    }
    ByteBuffer rest = ByteBuffer.wrap(bytes).position(ascii);
    CharBuffer scratch = CharBuffer.allocate(256);
    CharsetDecoder decoder = UTF_8.newDecoder();
    CoderResult result;
    do {
      result = decoder.decode(rest, scratch.clear(), true);
    } while (result.isOverflow());
    return result.isError() ? rest.position() : -1;
  }
}

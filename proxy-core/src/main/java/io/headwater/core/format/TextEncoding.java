package io.headwater.core.format;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.json.Utf8;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns a payload's text into UTF-8 from its declared charset. Nothing is guessed. */
public final class TextEncoding {
  private static final Charset UTF_32 = Charset.forName("UTF-32");
  private static final int PIECE_CHARS = 8192;

  private TextEncoding() {}

  /** The byte-order mark's charset, else the content type's, else the route's, else UTF-8. */
  public static Charset charsetOf(Payload sent) throws Refusal {
    return charsetOf(sent.bytes(), sent.contentType(), sent.options().charset());
  }

  /** The same, from a payload's parts. */
  public static Charset charsetOf(byte[] payload, ContentType type, @Nullable Charset ofRoute)
      throws Refusal {
    if (startsWith(payload, 0xFF, 0xFE, 0, 0) || startsWith(payload, 0, 0, 0xFE, 0xFF)) {
      return UTF_32;
    }
    if (startsWith(payload, 0xFF, 0xFE) || startsWith(payload, 0xFE, 0xFF)) {
      return UTF_16;
    }
    if (Utf8.textStart(payload) > 0) {
      return UTF_8;
    }
    String name = type.parameter("charset");
    try {
      return name.isEmpty() ? Objects.requireNonNullElse(ofRoute, UTF_8) : Charset.forName(name);
    } catch (IllegalArgumentException unknown) {
      if (ofRoute != null) {
        return ofRoute;
      }
      throw Refusal.undecodable(
          "the content type's charset, %s, is unknown: set charset in a route"
              .formatted(Text.quote(name)));
    }
  }

  /** The payload in UTF-8. One that is declared as UTF-8 comes back unchecked, for its reader. */
  public static byte[] toUtf8(Payload payload) throws Refusal {
    Charset charset = charsetOf(payload);
    return charset.equals(UTF_8)
        ? payload.bytes()
        : toUtf8(payload.bytes(), charset, "the payload", payload.limit());
  }

  /** Converts a piece at a time, since a String of a large payload would not fit in the heap. */
  public static byte[] toUtf8(byte[] bytes, Charset charset, String what, DecodeLimit limit)
      throws Refusal {
    long size = convert(bytes, charset, what, piece -> {});
    limit.requireTotal(size);
    ByteBuffer utf8 = ByteBuffer.allocate((int) size);
    convert(bytes, charset, what, utf8::put);
    return utf8.array();
  }

  /** Gives the text in pieces of UTF-8, and returns their size. */
  private static long convert(byte[] bytes, Charset charset, String what, Consumer<byte[]> pieces)
      throws Refusal {
    CharsetDecoder decoder = charset.newDecoder();
    ByteBuffer input = ByteBuffer.wrap(bytes);
    // A decoder never parts a surrogate pair, so it needs room for two.
    CharBuffer text = CharBuffer.allocate(Math.min(bytes.length + 2, PIECE_CHARS));
    long size = 0;
    CoderResult result;
    do {
      result = decoder.decode(input, text.clear(), /* endOfInput= */ true);
      if (result.isError()) {
        throw notText(what, charset, bytes, Math.min(input.position(), bytes.length - 1));
      }
      byte[] piece = text.flip().toString().getBytes(UTF_8);
      pieces.accept(piece);
      size += piece.length;
    } while (result.isOverflow());
    return size;
  }

  public static String decode(byte[] bytes, Charset charset, String what) throws Refusal {
    ByteBuffer input = ByteBuffer.wrap(bytes);
    try {
      return charset.newDecoder().decode(input).toString();
    } catch (CharacterCodingException e) {
      throw notText(what, charset, bytes, Math.min(input.position(), bytes.length - 1));
    }
  }

  public static void requireUtf8(byte[] payload) throws Refusal {
    int invalid = Utf8.firstInvalid(payload);
    if (invalid >= 0) {
      throw notText("the payload", UTF_8, payload, invalid);
    }
  }

  private static Refusal notText(String what, Charset charset, byte[] bytes, int offset) {
    return Refusal.undecodable(
        String.format(
            "%s is not %s: byte %02X at offset %d; name its charset, such as windows-1252, in the"
                + " content type or else in a route",
            what, charset, bytes[offset], offset));
  }

  private static boolean startsWith(byte[] payload, int... mark) {
    for (int i = 0; i < mark.length; i++) {
      if (i == payload.length || payload[i] != (byte) mark[i]) {
        return false;
      }
    }
    return true;
  }
}

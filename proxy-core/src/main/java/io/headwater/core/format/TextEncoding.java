package io.headwater.core.format;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.json.Utf8;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns a payload's text into UTF-8 from its declared charset. Nothing is guessed. */
public final class TextEncoding {
  private static final Charset UTF_32 = Charset.forName("UTF-32");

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
        : decode(payload.bytes(), charset, "the payload").getBytes(UTF_8);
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

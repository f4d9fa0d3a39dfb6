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

/**
 * Turns a payload's text into UTF-8, from the charset that is declared for it. Nothing is guessed.
 */
public final class TextEncoding {
  private static final Charset UTF_32 = Charset.forName("UTF-32");

  private TextEncoding() {}

  /** The content type's charset, else the route's, else UTF-8. */
  private static Charset declared(ContentType type, FormatOptions options) throws Refusal {
    String name = type.parameter("charset");
    Charset ofRoute = options.charset();
    if (!name.isEmpty()) {
      try {
        return Charset.forName(name);
      } catch (IllegalArgumentException unknown) {
        if (ofRoute == null) {
          throw DecodeErrors.undecodable(
              "the content type's charset, "
                  + Text.quote(name)
                  + ", is unknown: set charset in a route");
        }
      }
    }
    return ofRoute == null ? UTF_8 : ofRoute;
  }

  /** The charset that the payload's byte-order mark names, else the {@link #declared} one. */
  public static Charset charsetOf(Payload sent) throws Refusal {
    byte[] payload = sent.bytes();
    if (startsWith(payload, 0xFF, 0xFE, 0, 0) || startsWith(payload, 0, 0, 0xFE, 0xFF)) {
      return UTF_32;
    }
    if (startsWith(payload, 0xFF, 0xFE) || startsWith(payload, 0xFE, 0xFF)) {
      return UTF_16;
    }
    return Utf8.textStart(payload) > 0 ? UTF_8 : declared(sent.contentType(), sent.options());
  }

  /** The payload itself if it is declared as UTF-8, which its reader then checks. */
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
      throw DecodeErrors.notText(
          what, charset, bytes, Math.min(input.position(), bytes.length - 1));
    }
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

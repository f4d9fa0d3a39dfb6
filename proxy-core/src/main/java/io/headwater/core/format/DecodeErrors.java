package io.headwater.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.nio.charset.Charset;

/** Makes the refusals of a payload that cannot be decoded or is too large. */
public final class DecodeErrors {
  private DecodeErrors() {}

  public static Refusal undecodable(String reason) {
    return new Refusal(Refusal.Kind.UNDECODABLE, reason);
  }

  /** With a library's own words, which may quote the payload. */
  public static Refusal undecodable(String what, Exception cause) {
    String detail =
        cause instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : cause.getMessage();
    return undecodable(what + ": " + Text.printable(Text.shorten(String.valueOf(detail), 200)));
  }

  public static Refusal tooLarge(String what, long bytes, int maxRecordBytes) {
    return new Refusal(
        Refusal.Kind.TOO_LARGE,
        what
            + " has "
            + bytes
            + " bytes; the limit for a record is "
            + Sizes.format(maxRecordBytes));
  }

  public static void requireUtf8(byte[] payload) throws Refusal {
    int invalid = Utf8.firstInvalid(payload);
    if (invalid >= 0) {
      throw notText("the payload", UTF_8, payload, invalid);
    }
  }

  static Refusal notText(String what, Charset charset, byte[] bytes, int offset) {
    return undecodable(
        String.format(
            "%s is not %s: byte %02X at offset %d; name its charset, such as windows-1252, in the"
                + " content type or else in a route",
            what, charset, bytes[offset], offset));
  }
}

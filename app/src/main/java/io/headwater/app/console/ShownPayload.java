package io.headwater.app.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.Utf8;
import io.headwater.core.redact.Credentials;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * The start of a payload, as text for a person, with no credential in it.
 *
 * @param text null if a credential cannot be told from the rest
 * @param hasCredential whether the payload names a credential
 */
record ShownPayload(@Nullable String text, boolean hasCredential) {
  private static final int SHOWN_CHARS = 600;
  private static final int EXAMINED_BYTES = 128 * Sizes.KB;
  private static final String HIDDEN = "[hidden]";
  private static final JsonFactory JSON = new JsonFactory();

  static ShownPayload of(byte[] payload) {
    byte[] examined = Arrays.copyOf(payload, Math.min(payload.length, EXAMINED_BYTES));
    // Without its zero bytes, UTF-16 has the same names.
    if (Credentials.isMentionedIn(new String(examined, ISO_8859_1).replace("\0", ""))) {
      return new ShownPayload(withoutCredentials(examined), true);
    }
    byte[] start = Arrays.copyOf(payload, Math.min(payload.length, 4 * SHOWN_CHARS));
    String text = Utf8.isText(start) ? new String(start, UTF_8) : Utf8.escaped(start);
    String shown = text != null ? text : "base64: " + Base64.getEncoder().encodeToString(start);
    return new ShownPayload(Text.shorten(shown, SHOWN_CHARS), false);
  }

  /** A reason about this payload, without the quotations that may hold its credential. */
  String censor(String reason) {
    return hasCredential ? Text.withoutQuotes(reason.replaceAll("[\"`]", "'")) : reason;
  }

  /** Hides the values of a JSON payload's credentials, or returns null if that is not enough. */
  private static @Nullable String withoutCredentials(byte[] payload) {
    StringWriter text = new StringWriter();
    try (JsonParser in = JSON.createParser(payload);
        JsonGenerator out = JSON.createGenerator(text)) {
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        boolean isSuspect = Credentials.isMentionedIn(in.getText());
        if (isSuspect && token != JsonToken.FIELD_NAME) {
          // As in {"name": "password", "value": "..."}.
          return null;
        } else if (isSuspect) {
          out.writeStringField(in.getText(), HIDDEN);
          in.nextToken();
          in.skipChildren();
        } else if (token.isNumeric()) {
          out.writeNumber(in.getText());
        } else {
          out.copyCurrentEvent(in);
        }
      }
    } catch (IOException notJson) {
      return null;
    }
    return Text.shorten(text.toString(), SHOWN_CHARS);
  }
}

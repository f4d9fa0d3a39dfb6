package io.headwater.rest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.format.form.FormFormat;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import io.headwater.core.net.LenientRequest;
import io.headwater.core.redact.Credentials;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Decodes the parts of a URL, which the HTTP decoder hands over with one char for each byte. */
final class UrlText {
  private static final int MAX_PARAMETERS = 100;

  private UrlText() {}

  /** In a path, {@code +} stands for itself. */
  static String decodePath(String raw) throws HttpError {
    return LenientRequest.isPlain(raw) ? raw : decode(raw.replace("+", "%2B"), "path");
  }

  static List<Header> parameters(String query) throws HttpError {
    try {
      return FormFormat.fields(query, UTF_8, MAX_PARAMETERS);
    } catch (Refusal malformed) {
      throw HttpError.badRequest(malformed.reason());
    }
  }

  static byte[] form(List<Header> parameters) {
    StringJoiner form = new StringJoiner("&");
    for (Header parameter : parameters) {
      String value = URLEncoder.encode(new String(parameter.value(), ISO_8859_1), ISO_8859_1);
      form.add(URLEncoder.encode(parameter.name(), UTF_8) + "=" + value);
    }
    return form.toString().getBytes(ISO_8859_1);
  }

  /** The first parameter that carries a credential, or null. */
  static @Nullable String token(@Nullable String query) throws HttpError {
    for (String pair : query == null ? new String[0] : query.split("&", MAX_PARAMETERS + 1)) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2 && Credentials.isTokenParameter(parts[0])) {
        return decode(parts[1], "query");
      }
    }
    return null;
  }

  private static String decode(String raw, String part) throws HttpError {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(FormFormat.unescape(raw, part))).toString();
    } catch (Refusal malformed) {
      throw HttpError.badRequest(malformed.reason());
    } catch (CharacterCodingException e) {
      throw HttpError.badRequest("the " + part + " is not UTF-8");
    }
  }
}

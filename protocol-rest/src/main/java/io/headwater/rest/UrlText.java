package io.headwater.rest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.Header;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decodes the parts of a URL, which the HTTP decoder hands over with one char for each byte. */
final class UrlText {
  private static final int MAX_PARAMETERS = 100;
  private static final Set<String> CREDENTIALS = Set.of("token", "access_token");
  private static final Pattern AMPERSAND = Pattern.compile("&");

  private UrlText() {}

  /** In a path, {@code +} stands for itself. */
  static String decodePath(String raw) throws HttpError {
    return isPlain(raw) ? raw : utf8(unescape(raw.replace("+", "%2B"), "path"), "path");
  }

  /** The parameters in their order, without those that carry a credential. */
  static List<Header> parameters(String query) throws HttpError {
    String[] pairs = AMPERSAND.split(query, MAX_PARAMETERS + 1);
    if (pairs.length > MAX_PARAMETERS) {
      throw HttpError.badRequest("the query has more than " + MAX_PARAMETERS + " parameters");
    }
    List<Header> parameters = new ArrayList<>(pairs.length);
    for (String pair : pairs) {
      int equals = pair.indexOf('=');
      String name = utf8(unescape(equals < 0 ? pair : pair.substring(0, equals), "query"), "query");
      if (!pair.isEmpty() && !CREDENTIALS.contains(name.toLowerCase(Locale.ROOT))) {
        String value = equals < 0 ? "" : pair.substring(equals + 1);
        parameters.add(new Header(name, unescape(value, "query")));
      }
    }
    return parameters;
  }

  /** The first parameter that carries a credential, or null. */
  static @Nullable String token(@Nullable String query) throws HttpError {
    for (String pair : query == null ? new String[0] : AMPERSAND.split(query, MAX_PARAMETERS + 1)) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2 && CREDENTIALS.contains(parts[0].toLowerCase(Locale.ROOT))) {
        return utf8(unescape(parts[1], "query"), "query");
      }
    }
    return null;
  }

  private static boolean isPlain(String raw) {
    for (int i = 0; i < raw.length(); i++) {
      if (raw.charAt(i) == '%' || raw.charAt(i) > 0x7F) {
        return false;
      }
    }
    return true;
  }

  private static byte[] unescape(String raw, String part) throws HttpError {
    try {
      return URLDecoder.decode(raw, ISO_8859_1).getBytes(ISO_8859_1);
    } catch (IllegalArgumentException e) {
      throw HttpError.badRequest(
          "the " + part + " has a % without two hex digits after it: write % itself as %25");
    }
  }

  static String utf8(byte[] bytes, String part) throws HttpError {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw HttpError.badRequest("the " + part + " is not UTF-8");
    }
  }
}

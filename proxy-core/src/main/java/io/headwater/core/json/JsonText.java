package io.headwater.core.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;

/** Reading and writing JSON text. */
public final class JsonText {
  /** A string's content was not bounded by ingest, and each level of it costs memory. */
  private static final JsonParsers EMBEDDED = JsonParsers.CHECKED.withMaxDepth(1000);

  private JsonText() {}

  public static String quote(String text) {
    return quote(text, new StringBuilder(text.length() + 16)).toString();
  }

  public static StringBuilder quote(String text, StringBuilder out) {
    JsonStringEncoder.getInstance().quoteAsString(text, out.append('"'));
    return out.append('"');
  }

  /** Whether the text is one JSON value. */
  public static boolean isJson(String text) {
    try (JsonParser parser = EMBEDDED.createParser(text)) {
      return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }
}

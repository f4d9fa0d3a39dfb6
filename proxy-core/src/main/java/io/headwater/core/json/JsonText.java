package io.headwater.core.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;

/** Reads and writes JSON in strings, and never turns a number into a binary one. */
public final class JsonText {
  /** Limits the depth of JSON in strings, which ingest did not check. Each level costs memory. */
  private static final JsonParsers EMBEDDED = JsonParsers.CHECKED.withMaxDepth(1000);

  private static final JsonFactory GENERATORS =
      JsonFactory.builder()
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
          .build();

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

  /** The rest of the parser's input, from its current token on, without white space. */
  public static String compact(JsonParser parser) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator generator = GENERATORS.createGenerator(text)) {
      do {
        if (parser.currentToken().isNumeric()) {
          generator.writeNumber(parser.getText());
        } else {
          generator.copyCurrentEvent(parser);
        }
      } while (parser.nextToken() != null);
    }
    return text.toString();
  }

  /** A generator of UTF-8 JSON, with no limit on nesting. */
  public static JsonGenerator generator(OutputStream out) throws IOException {
    return GENERATORS.createGenerator(out);
  }
}

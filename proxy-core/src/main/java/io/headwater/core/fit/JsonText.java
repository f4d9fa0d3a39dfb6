package io.headwater.core.fit;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;

/** Reading and writing JSON text. */
final class JsonText {
  /** Ingest has bounded the rows, so nothing that it accepted is refused here. */
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** A string's content was not bounded by ingest, and each level of it costs memory. */
  private static final JsonFactory EMBEDDED =
      FACTORY
          .rebuild()
          .streamReadConstraints(
              FACTORY.streamReadConstraints().rebuild().maxNestingDepth(1000).build())
          .build();

  private JsonText() {}

  static String quote(String text) {
    return quote(text, new StringBuilder(text.length() + 16)).toString();
  }

  static StringBuilder quote(String text, StringBuilder out) {
    JsonStringEncoder.getInstance().quoteAsString(text, out.append('"'));
    return out.append('"');
  }

  /** Whether the text is one JSON value. */
  static boolean isJson(String text) {
    try (JsonParser parser = EMBEDDED.createParser(text)) {
      return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }
}

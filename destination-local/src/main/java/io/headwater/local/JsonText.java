package io.headwater.local;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.headwater.core.json.JsonParsers;
import java.io.IOException;
import java.io.StringWriter;

/** Reads and writes JSON without ever turning a number into a binary one. */
final class JsonText {
  /** Ingest has bounded the rows, and the query's limits bound the results. */
  static final JsonParsers FACTORY = JsonParsers.CHECKED;

  private static final JsonFactory GENERATORS =
      JsonFactory.builder()
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
          .build();

  private JsonText() {}

  static String quote(String text) {
    StringBuilder json = new StringBuilder(text.length() + 2).append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, json);
    return json.append('"').toString();
  }

  /** The rest of the parser's input, from its current token on, without white space. */
  static String compact(JsonParser parser) throws IOException {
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
}

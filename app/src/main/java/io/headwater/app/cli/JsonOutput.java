package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.text.Text;
import java.util.stream.Collectors;

/** JSON for a terminal. It also escapes the control characters that JSON allows in a string. */
final class JsonOutput {
  private JsonOutput() {}

  static String line(JsonNode json) {
    return line(json.toString());
  }

  /** The text must have no white space but blanks between its tokens. */
  static String line(String json) {
    return Text.printable(json);
  }

  static String pretty(JsonNode json) {
    return json.toPrettyString().lines().map(Text::printable).collect(Collectors.joining("\n"));
  }
}

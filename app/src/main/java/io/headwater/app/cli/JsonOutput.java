package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.Json;
import io.headwater.core.text.Text;
import java.util.stream.Collectors;

/** JSON for a terminal. It also escapes the control characters that JSON allows in a string. */
final class JsonOutput {
  private JsonOutput() {}

  static String line(Object value) {
    return Text.printable(tree(value).toString());
  }

  static String pretty(Object value) {
    return tree(value)
        .toPrettyString()
        .lines()
        .map(Text::printable)
        .collect(Collectors.joining("\n"));
  }

  private static JsonNode tree(Object value) {
    return value instanceof JsonNode json ? json : Json.MAPPER.valueToTree(value);
  }
}

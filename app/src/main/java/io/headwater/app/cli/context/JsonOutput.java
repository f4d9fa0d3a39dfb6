package io.headwater.app.cli.context;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.core.text.Text;
import java.util.stream.Collectors;

/** JSON for a terminal. It also escapes the control characters that JSON allows in a string. */
public final class JsonOutput {
  private JsonOutput() {}

  public static String line(Object value) {
    return Text.printable(tree(value).toString());
  }

  public static String pretty(Object value) {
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

package io.headwater.core.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.model.Refusal;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a payload that is one value and no object, such as {@code 63.18} or {@code ON}. */
final class BareValue {
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0a-\\x1f]");

  private BareValue() {}

  /** Its record; or null if the payload is blank or begins as an object or an array does. */
  static @Nullable JsonSlice read(byte[] payload, Room room) throws Refusal {
    int start = Utf8.textStart(payload);
    int end = Utf8.textEnd(payload);
    while (start < end && Character.isWhitespace(payload[start])) {
      start++;
    }
    if (start >= end || payload[start] == '{' || payload[start] == '[') {
      return null;
    }
    room.requireRecord(1, end - start);
    Refusals.requireUtf8(payload);
    String text = new String(payload, start, end - start, UTF_8);
    if (CONTROL.matcher(text).find()) {
      throw Refusals.undecodable(
          "the payload is neither JSON nor one line of text; if it has another format, such as csv"
              + " or raw, name that in the route");
    }
    return JsonObjectWriter.wrap(isJsonString(text) ? JsonSlice.of(text) : Scalars.typed(text));
  }

  private static boolean isJsonString(String text) {
    if (!text.startsWith("\"")) {
      return false;
    }
    try (JsonParser parser = JsonSlice.of(text).parser()) {
      return parser.nextToken() == JsonToken.VALUE_STRING && parser.nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }
}

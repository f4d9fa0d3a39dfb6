package io.headwater.app.suggest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.shape.Shaper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * One value of a JSON object.
 *
 * @param path its keys, joined by dots
 * @param flatName the column that {@code flatten} gives it
 * @param text a scalar's text, as written
 */
public record SampleField(String path, String flatName, JsonToken token, String text) {
  /** A parser with a bounded depth, since each level of an object takes a frame of the stack. */
  private static final JsonParsers JSON = JsonParsers.CHECKED.withMaxDepth(1000);

  /** The values that are not objects, at any depth. */
  static List<SampleField> leaves(byte[] object) {
    return read(object, true);
  }

  /** A hash of the paths of an object's values that are not null. */
  public static int shapeOf(byte[] object) {
    return leaves(object).stream()
        .filter(field -> field.token() != JsonToken.VALUE_NULL)
        .mapToInt(field -> field.path().hashCode())
        .sum();
  }

  public static List<SampleField> topLevel(byte[] object) {
    return read(object, false);
  }

  /** Hands over each key at any depth, also in arrays, with its value's first token. */
  static void forEachKey(byte[] object, BiConsumer<String, JsonToken> action) {
    try (JsonParser parser = JSON.createParser(object)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token == JsonToken.FIELD_NAME) {
          action.accept(parser.currentName(), parser.nextToken());
        }
      }
    } catch (IOException notJson) {
      // It has no further keys.
    }
  }

  /** Reads a JSON object's fields. Returns none if the bytes are not a JSON object. */
  private static List<SampleField> read(byte[] object, boolean descend) {
    List<SampleField> fields = new ArrayList<>();
    try (JsonParser parser = JSON.createParser(object)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        members(parser, "", "", descend, fields);
      }
      return fields;
    } catch (IOException notJson) {
      return List.of();
    }
  }

  private static void members(
      JsonParser parser, String path, String prefix, boolean descend, List<SampleField> fields)
      throws IOException {
    while (parser.nextValue() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      JsonToken token = parser.currentToken();
      if (descend && token == JsonToken.START_OBJECT) {
        members(parser, path + key + ".", prefix + Shaper.flatName(key) + "_", true, fields);
      } else {
        fields.add(
            new SampleField(path + key, prefix + Shaper.flatName(key), token, parser.getText()));
        parser.skipChildren();
      }
    }
  }
}

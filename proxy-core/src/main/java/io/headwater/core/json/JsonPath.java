package io.headwater.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A path that is looked for in many records. It finds what {@link JsonSlice#find} does, and needs
 * no parser for {@link PlainJson}. Immutable.
 */
public final class JsonPath {
  private final String text;
  private final byte[][] keys;

  /** {@code text} is keys and array indexes, joined by dots. */
  public JsonPath(String text) {
    this.text = text;
    this.keys =
        Stream.of(text.split("\\.", -1)).map(key -> key.getBytes(UTF_8)).toArray(byte[][]::new);
  }

  public String text() {
    return text;
  }

  public boolean isOneKey() {
    return keys.length == 1;
  }

  /** The value at this path, or null. The JSON must be valid, since not all of it is read. */
  public @Nullable JsonSlice findIn(JsonSlice json) {
    JsonSlice value = json;
    for (byte[] key : keys) {
      PlainJson members = new PlainJson(value);
      boolean isFound = false;
      while (!isFound && members.next()) {
        // A key with a dot in it may stand for several of the path's keys.
        if (keys.length > 1 && members.key().indexOf('.') >= 0) {
          return json.find(text);
        }
        isFound = members.hasKey(key);
      }
      if (!isFound) {
        return members.wasPlain() && value.length() == json.length() ? null : json.find(text);
      }
      value = members.value();
    }
    return value;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JsonPath that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}

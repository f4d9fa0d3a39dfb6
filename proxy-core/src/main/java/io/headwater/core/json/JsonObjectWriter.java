package io.headwater.core.json;

import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** Joins values that are JSON already into an object. The caller keeps the keys distinct. */
public final class JsonObjectWriter {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream(128);

  public JsonObjectWriter() {
    out.write('{');
  }

  /** Wraps a value that is no object in an object, under the key {@code value}. */
  public static JsonSlice wrap(JsonSlice value) {
    return new JsonObjectWriter().add("value", value).finish();
  }

  public JsonObjectWriter add(String key, JsonSlice value) {
    if (!isEmpty()) {
      out.write(',');
    }
    JsonSlice.string(key).writeTo(out);
    out.write(':');
    value.writeTo(out);
    return this;
  }

  public JsonObjectWriter addIfPresent(String key, @Nullable JsonSlice value) {
    return value == null ? this : add(key, value);
  }

  public JsonObjectWriter addText(String key, String text) {
    return add(key, JsonSlice.string(text));
  }

  public int length() {
    return out.size();
  }

  public boolean isEmpty() {
    return out.size() == 1;
  }

  /** Finishes one object with these members, then those of {@code rest}. Neither may be empty. */
  public JsonSlice finishWith(JsonObjectWriter rest) {
    out.write(',');
    out.write(rest.out.toByteArray(), 1, rest.length() - 1);
    return finish();
  }

  public JsonSlice finish() {
    out.write('}');
    return JsonSlice.of(out.toByteArray());
  }
}

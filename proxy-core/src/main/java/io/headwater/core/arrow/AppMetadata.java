package io.headwater.core.arrow;

import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.text.Sizes;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** The JSON object that Zerobus puts in a Flight message. Anything else reads as an empty one. */
record AppMetadata(JsonObject json) {
  private static final int MAX_BYTES = 16 * Sizes.KB;

  static AppMetadata read(ProtoView bytes) {
    String text = bytes.length() > MAX_BYTES ? "" : bytes.text().strip();
    try {
      return new AppMetadata(text.startsWith("{") ? new JsonObject(text) : new JsonObject());
    } catch (DecodeException notJson) {
      return new AppMetadata(new JsonObject());
    }
  }

  @Nullable Long whole(String key) {
    Object value = json.getValue(key);
    return value instanceof Integer || value instanceof Long ? ((Number) value).longValue() : null;
  }
}

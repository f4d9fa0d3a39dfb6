package io.headwater.app.admin;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields of a request's JSON body. */
public final class Arguments {
  private static final int MAX_BYTES = 4 * Sizes.KB;

  private final JsonNode fields;

  private Arguments(JsonNode fields) {
    this.fields = fields;
  }

  /** Of a small body whose fields are all optional text. */
  static Arguments of(Buffer body, String... allowed) throws IOException {
    if (body.length() > MAX_BYTES) {
      throw new IOException("the body is longer than " + Sizes.format(MAX_BYTES));
    }
    JsonNode fields = read(body, List.of(allowed));
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      if (!field.getValue().isTextual() && !field.getValue().isNull()) {
        throw new IOException(field.getKey() + " must be a string");
      }
    }
    return new Arguments(fields);
  }

  /** A misspelt field is refused, or a call meant for one thing would apply to all. */
  public static JsonNode read(Buffer body, List<String> allowed) throws IOException {
    JsonNode fields;
    try {
      fields = Json.MAPPER.readTree(body.getBytes());
    } catch (JsonProcessingException e) {
      throw new IOException("the body is not JSON", e);
    }
    if (!fields.isObject() && !fields.isMissingNode()) {
      throw new IOException("the body is not a JSON object");
    }
    for (Map.Entry<String, JsonNode> field : fields.properties()) {
      if (!allowed.contains(field.getKey())) {
        String advice = allowed.isEmpty() ? "send no fields" : "use " + String.join(", ", allowed);
        throw new IOException(Text.quote(field.getKey()) + " is not known here; " + advice);
      }
    }
    return fields;
  }

  @Nullable String text(String name) {
    return fields.path(name).textValue();
  }

  /** One that is absent or empty matches everything. */
  Glob glob(String name) {
    String pattern = text(name);
    return new Glob(pattern == null || pattern.isEmpty() ? "*" : pattern);
  }
}

package io.headwater.app.admin;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies.SnakeCaseStrategy;
import io.headwater.app.json.Json;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a request's JSON body into its record, and words what is wrong with it. */
final class RequestReader {
  private RequestReader() {}

  static <Q extends Record> Q read(Buffer body, AdminCommand<?, Q, ?> command) throws IOException {
    int maxBytes = command.kind().maxBodyBytes();
    if (body.length() > maxBytes) {
      throw new IOException("the body is longer than " + Sizes.format(maxBytes));
    }
    try {
      JsonNode json = Json.MAPPER.readTree(body.getBytes());
      if (!json.isObject() && !json.isMissingNode()) {
        throw new IOException("the body is not a JSON object");
      }
      check(json, fieldsOf(command.request()));
      return Json.MAPPER.treeToValue(
          json.isObject() ? json : Json.MAPPER.createObjectNode(), command.request());
    } catch (JsonMappingException e) {
      String field = e.getPath().isEmpty() ? "a field" : e.getPath().get(0).getFieldName();
      throw new IOException(field + " has a value of the wrong type", e);
    } catch (JsonProcessingException e) {
      throw new IOException("the body is not JSON", e);
    }
  }

  /** Refuses unknown and missing fields: with a misspelt filter, a command would apply to all. */
  private static void check(JsonNode json, Map<String, RecordComponent> fields) throws IOException {
    for (Map.Entry<String, JsonNode> given : json.properties()) {
      RecordComponent field = fields.get(given.getKey());
      if (field == null) {
        String advice =
            fields.isEmpty() ? "send no fields" : "use " + String.join(", ", fields.keySet());
        throw new IOException(Text.quote(given.getKey()) + " is not known here; " + advice);
      }
      JsonNode value = given.getValue();
      if (field.getType() == String.class && !value.isTextual() && !value.isNull()) {
        throw new IOException(given.getKey() + " must be a string");
      }
    }
    for (Map.Entry<String, RecordComponent> field : fields.entrySet()) {
      boolean isOptional = field.getValue().getAnnotatedType().isAnnotationPresent(Nullable.class);
      if (!isOptional && !json.hasNonNull(field.getKey())) {
        String type = field.getValue().getType() == String.class ? "text " : "";
        throw new IOException("the body needs the " + type + "field " + field.getKey());
      }
    }
  }

  private static Map<String, RecordComponent> fieldsOf(Class<?> record) {
    Map<String, RecordComponent> fields = new LinkedHashMap<>();
    for (RecordComponent component : record.getRecordComponents()) {
      if (component.getAccessor().isAnnotationPresent(JsonUnwrapped.class)) {
        fields.putAll(fieldsOf(component.getType()));
      } else {
        fields.put(new SnakeCaseStrategy().translate(component.getName()), component);
      }
    }
    return fields;
  }
}

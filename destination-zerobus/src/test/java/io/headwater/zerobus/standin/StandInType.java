package io.headwater.zerobus.standin;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A Delta type: the JSON that Zerobus takes for it, and how Unity Catalog describes it. */
interface StandInType {
  /** Consumes the value that starts at the current token, or throws. */
  void check(JsonParser parser) throws IOException;

  /** Unity Catalog's {@code type_name}. */
  String catalogName();

  /** Unity Catalog's {@code type_text}. */
  String text();

  /** The type in Spark's JSON. */
  Object sparkJson();

  default void checkNullable(JsonParser parser) throws IOException {
    if (parser.currentToken() != JsonToken.VALUE_NULL) {
      check(parser);
    }
  }

  default void require(JsonParser parser, boolean fits) throws IOException {
    if (!fits) {
      throw new Mismatch(parser, "invalid type: " + parser.getText() + ", expected " + text());
    }
  }

  /** Good JSON that does not fit. */
  final class Mismatch extends JsonParseException {
    private static final long serialVersionUID = 1L;

    Mismatch(JsonParser parser, String message) {
      super(parser, message);
    }
  }

  /** Consumes one field's value. The field is null when the struct has none of that name. */
  interface FieldCheck {
    void check(JsonParser parser, String name, @Nullable Field field) throws IOException;
  }

  record Field(String name, StandInType type, boolean nullable) {
    void check(JsonParser parser) throws IOException {
      if (nullable) {
        type.checkNullable(parser);
      } else {
        type.check(parser);
      }
    }

    JsonObject sparkJson() {
      return JsonObject.of(
          "name",
          name,
          "type",
          type.sparkJson(),
          "nullable",
          nullable,
          "metadata",
          JsonObject.of());
    }
  }

  record Struct(Map<String, Field> fields) implements StandInType {
    @Override
    public void check(JsonParser parser) throws IOException {
      checkFields(parser, Struct::checkKnown);
    }

    private static void checkKnown(JsonParser parser, String name, @Nullable Field field)
        throws IOException {
      if (field == null) {
        throw new Mismatch(parser, "unrecognized field name \"" + name + "\"");
      }
      field.check(parser);
    }

    void checkFields(JsonParser parser, FieldCheck each) throws IOException {
      require(parser, parser.currentToken() == JsonToken.START_OBJECT);
      List<String> seenRequired = new ArrayList<>();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        Field field = fields.get(name);
        parser.nextToken();
        each.check(parser, name, field);
        if (field != null && !field.nullable()) {
          seenRequired.add(name);
        }
      }
      for (Field field : fields.values()) {
        if (!field.nullable() && !seenRequired.contains(field.name())) {
          throw new Mismatch(parser, "missing required field \"" + field.name() + "\"");
        }
      }
    }

    @Override
    public String catalogName() {
      return "STRUCT";
    }

    @Override
    public String text() {
      return fields.values().stream()
          .map(field -> field.name() + ":" + field.type().text())
          .collect(Collectors.joining(",", "struct<", ">"));
    }

    @Override
    public Object sparkJson() {
      return JsonObject.of(
          "type",
          "struct",
          "fields",
          new JsonArray(fields.values().stream().map(Field::sparkJson).toList()));
    }
  }

  /** As in protobuf's JSON, no element is null, and no value of a map. */
  record ArrayOf(StandInType element) implements StandInType {
    @Override
    public void check(JsonParser parser) throws IOException {
      require(parser, parser.currentToken() == JsonToken.START_ARRAY);
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        element.check(parser);
      }
    }

    @Override
    public String catalogName() {
      return "ARRAY";
    }

    @Override
    public String text() {
      return "array<" + element.text() + ">";
    }

    @Override
    public Object sparkJson() {
      return JsonObject.of(
          "type", "array", "elementType", element.sparkJson(), "containsNull", true);
    }
  }

  record MapOf(StandInType key, StandInType value) implements StandInType {
    @Override
    public void check(JsonParser parser) throws IOException {
      require(parser, parser.currentToken() == JsonToken.START_OBJECT);
      while (parser.nextFieldName() != null) {
        parser.nextToken();
        value.check(parser);
      }
    }

    @Override
    public String catalogName() {
      return "MAP";
    }

    @Override
    public String text() {
      return "map<" + key.text() + "," + value.text() + ">";
    }

    @Override
    public Object sparkJson() {
      return JsonObject.of(
          "type",
          "map",
          "keyType",
          key.sparkJson(),
          "valueType",
          value.sparkJson(),
          "valueContainsNull",
          true);
    }
  }

  /** Only the documented form, a string, is taken. */
  record Decimal(int precision, int scale) implements StandInType {
    @Override
    public void check(JsonParser parser) throws IOException {
      require(parser, parser.currentToken() == JsonToken.VALUE_STRING && fits(parser.getText()));
    }

    boolean fits(String text) {
      try {
        BigDecimal value = new BigDecimal(text);
        return value.signum() == 0 || value.precision() - value.scale() <= precision - scale;
      } catch (NumberFormatException e) {
        return false;
      }
    }

    @Override
    public String catalogName() {
      return "DECIMAL";
    }

    @Override
    public String text() {
      return "decimal(" + precision + "," + scale + ")";
    }

    @Override
    public Object sparkJson() {
      return text();
    }
  }
}

package io.headwater.zerobus.standin;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The values that a row leaves in its table, which are equal however the row was written. */
final class StoredValues {
  private static final ObjectMapper EXACT =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  /** Tells a VARIANT that holds JSON's null from a null column. */
  private record VariantValue(@Nullable Object value) {}

  private StoredValues() {}

  /** Null fields are left out, and so are those that the table lacks. */
  static Map<String, Object> of(StandInSchema table, String row) {
    return struct(table.row(), parse(row));
  }

  private static Map<String, Object> struct(StandInType.Struct type, JsonNode json) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (StandInType.Field field : type.fields().values()) {
      if (json.hasNonNull(field.name())) {
        values.put(field.name(), value(field.type(), json.get(field.name())));
      }
    }
    return values;
  }

  private static @Nullable Object value(StandInType type, JsonNode json) {
    if (json.isNull()) {
      return null;
    }
    if (type instanceof StandInType.Struct struct) {
      return struct(struct, json);
    }
    if (type instanceof StandInType.ArrayOf array) {
      List<Object> elements = new ArrayList<>();
      json.forEach(element -> elements.add(value(array.element(), element)));
      return elements;
    }
    if (type instanceof StandInType.MapOf map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      json.forEachEntry(
          (key, value) -> entries.put(scalar(map.key(), key), value(map.value(), value)));
      return entries;
    }
    return scalar(type, json.asText());
  }

  private static Object scalar(StandInType type, String text) {
    if (!(type instanceof ScalarRules scalar)) {
      return new BigDecimal(text).stripTrailingZeros();
    }
    return switch (scalar) {
      case BYTE, SHORT, INT, LONG, DATE, TIMESTAMP, TIMESTAMP_NTZ -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case BOOLEAN -> Boolean.valueOf(text);
      case STRING -> text;
      case BINARY ->
          HexFormat.of()
              .formatHex(Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/')));
      case VARIANT -> new VariantValue(variant(parse(text)));
    };
  }

  private static @Nullable Object variant(JsonNode json) {
    if (json.isObject()) {
      Map<String, Object> fields = new TreeMap<>();
      json.forEachEntry((key, value) -> fields.put(key, variant(value)));
      return fields;
    }
    if (json.isArray()) {
      return json.valueStream().map(StoredValues::variant).toList();
    }
    return json.isNumber() ? json.decimalValue().stripTrailingZeros() : json;
  }

  private static JsonNode parse(String text) {
    try {
      return EXACT.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

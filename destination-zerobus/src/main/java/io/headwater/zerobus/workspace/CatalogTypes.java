package io.headwater.zerobus.workspace;

import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads Unity Catalog's description of columns. A type that it cannot read is left to Zerobus. */
final class CatalogTypes {
  private static final int MAX_DEPTH = 64;
  private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d{1,2}), ?(\\d{1,2})\\)");

  private CatalogTypes() {}

  static List<Column> columns(JsonArray described) {
    return objects(described)
        .sorted(Comparator.comparing(column -> column.getInteger("position", 0)))
        .map(column -> field(column, typeOf(column)))
        .toList();
  }

  static Stream<JsonObject> objects(JsonArray array) {
    return IntStream.range(0, array.size()).mapToObj(array::getJsonObject);
  }

  private static Column field(JsonObject described, ColumnType type) {
    return new Column(
        Objects.requireNonNull(described.getString("name")),
        type,
        !Boolean.FALSE.equals(described.getValue("nullable")));
  }

  private static ColumnType typeOf(JsonObject column) {
    ColumnType byText = named(column.getString("type_text", column.getString("type_name", "")));
    if (!(byText instanceof ColumnType.Other)) {
      return byText;
    }
    try {
      JsonObject spark = new JsonObject(column.getString("type_json", "{}"));
      ColumnType type = fromSpark(spark.containsKey("name") ? spark.getValue("type") : spark, 0);
      return type instanceof ColumnType.Other ? byText : type;
    } catch (DecodeException e) {
      return byText;
    }
  }

  private static ColumnType fromSpark(@Nullable Object type, int depth) {
    if (!(type instanceof JsonObject nested) || depth > MAX_DEPTH) {
      return named(type instanceof String name ? name : "UNKNOWN");
    }
    return switch (nested.getString("type", "UNKNOWN")) {
      case "struct" ->
          new ColumnType.Struct(
              objects(nested.getJsonArray("fields"))
                  .map(field -> field(field, fromSpark(field.getValue("type"), depth + 1)))
                  .toList());
      case "array" ->
          new ColumnType.ArrayOf(
              fromSpark(nested.getValue("elementType"), depth + 1),
              nested.getBoolean("containsNull", true));
      case "map" ->
          new ColumnType.MapOf(
              fromSpark(nested.getValue("keyType"), depth + 1),
              fromSpark(nested.getValue("valueType"), depth + 1),
              nested.getBoolean("valueContainsNull", true));
      default -> named(nested.getString("type", "UNKNOWN"));
    };
  }

  private static ColumnType named(String text) {
    String name = text.toUpperCase(Locale.ROOT);
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      return new ColumnType.Decimal(
          Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
    }
    String word = name.split("[( ]", 2)[0];
    return switch (word) {
      case "BYTE" -> Scalar.TINYINT;
      case "SHORT" -> Scalar.SMALLINT;
      case "INTEGER" -> Scalar.INT;
      case "LONG" -> Scalar.BIGINT;
      case "CHAR", "VARCHAR" -> Scalar.STRING;
      default ->
          Stream.<ColumnType>of(Scalar.values())
              .filter(type -> type.ddl().equals(word))
              .findFirst()
              .orElseGet(() -> new ColumnType.Other(text));
    };
  }
}

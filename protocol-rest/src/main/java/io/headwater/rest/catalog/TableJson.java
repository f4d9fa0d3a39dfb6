package io.headwater.rest.catalog;

import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Locale;

/** Writes a table as Unity Catalog describes one. */
final class TableJson {
  private TableJson() {}

  static JsonObject of(TableName table, TableSchema schema) {
    JsonArray columns = new JsonArray();
    for (Column column : schema.columns()) {
      // The gateway fills its system columns, so a sender need not.
      boolean nullable = column.nullable() || SystemColumn.named(column.name()) != null;
      columns.add(
          new JsonObject()
              .put("name", column.name())
              .put("type_name", typeName(column.type()))
              .put("type_text", column.type().ddl())
              .put("type_json", field(new Column(column.name(), column.type(), nullable)).encode())
              .put("position", columns.size())
              .put("nullable", nullable));
    }
    List<String> parts = table.parts();
    return new JsonObject()
        .put("name", parts.get(2))
        .put("catalog_name", parts.get(0))
        .put("schema_name", parts.get(1))
        .put("full_name", table.name())
        .put("columns", columns);
  }

  private static String typeName(ColumnType type) {
    String word = type.ddl().split("[(<]", 2)[0].toUpperCase(Locale.ROOT);
    return switch (word) {
      case "TINYINT" -> "BYTE";
      case "SMALLINT" -> "SHORT";
      case "BIGINT" -> "LONG";
      default -> word;
    };
  }

  private static JsonObject field(Column column) {
    return new JsonObject()
        .put("name", column.name())
        .put("type", sparkType(column.type()))
        .put("nullable", column.nullable())
        .put("metadata", new JsonObject());
  }

  /** Spark's JSON for a type: an object if it has parts, and else its name. */
  private static Object sparkType(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      List<JsonObject> fields = struct.fields().stream().map(TableJson::field).toList();
      return JsonObject.of("type", "struct", "fields", new JsonArray(fields));
    } else if (type instanceof ColumnType.ArrayOf array) {
      return JsonObject.of("type", "array", "elementType", sparkType(array.element()))
          .put("containsNull", array.holdsNulls());
    } else if (type instanceof ColumnType.MapOf map) {
      return JsonObject.of("type", "map", "keyType", sparkType(map.key()))
          .put("valueType", sparkType(map.value()))
          .put("valueContainsNull", map.holdsNulls());
    } else if (type == Scalar.INT) {
      return "integer";
    }
    return (type instanceof Scalar ? typeName(type) : type.ddl()).toLowerCase(Locale.ROOT);
  }
}

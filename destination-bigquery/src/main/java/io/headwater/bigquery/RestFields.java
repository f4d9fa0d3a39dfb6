package io.headwater.bigquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema.Mode;
import com.google.common.base.Enums;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import java.util.List;
import java.util.Map;

/** Translates between columns and the {@code fields} of the REST API's table schema. */
final class RestFields {
  /** The REST API answers in legacy SQL's names. */
  private static final Map<String, TableFieldSchema.Type> OTHER_NAMES =
      Map.of(
          "INTEGER", TableFieldSchema.Type.INT64,
          "FLOAT", TableFieldSchema.Type.DOUBLE,
          "FLOAT64", TableFieldSchema.Type.DOUBLE,
          "BOOLEAN", TableFieldSchema.Type.BOOL,
          "RECORD", TableFieldSchema.Type.STRUCT);

  private RestFields() {}

  static ArrayNode of(List<Column> columns) {
    ArrayNode fields = RestClient.JSON.createArrayNode();
    for (Column column : columns) {
      ObjectNode field = fields.addObject().put("name", column.name()).put("mode", "NULLABLE");
      ColumnType type = column.type();
      if (type instanceof ColumnType.ArrayOf array) {
        field.put("mode", "REPEATED");
        type = array.element();
      }
      if (type instanceof ColumnType.Struct struct) {
        field.put("type", "RECORD").set("fields", of(struct.fields()));
      } else {
        field.put("type", new BigQueryDialect().type(type));
      }
    }
    return fields;
  }

  static List<Column> columns(JsonNode fields) {
    return BigQueryTypes.columns(fields.valueStream().map(RestFields::field).toList());
  }

  private static TableFieldSchema field(JsonNode json) {
    TableFieldSchema.Builder field =
        TableFieldSchema.newBuilder()
            .setName(json.path("name").asText())
            .setType(type(json))
            .setMode(Enums.getIfPresent(Mode.class, json.path("mode").asText()).or(Mode.NULLABLE))
            .setPrecision(json.path("precision").asLong())
            .setScale(json.path("scale").asLong())
            .setDefaultValueExpression(json.path("defaultValueExpression").asText(""));
    field.getRangeElementTypeBuilder().setType(type(json.path("rangeElementType")));
    json.path("fields").forEach(inner -> field.addFields(field(inner)));
    return field.build();
  }

  private static TableFieldSchema.Type type(JsonNode field) {
    String name = field.path("type").asText();
    return Enums.getIfPresent(TableFieldSchema.Type.class, name)
        .or(OTHER_NAMES.getOrDefault(name, TableFieldSchema.Type.TYPE_UNSPECIFIED));
  }
}

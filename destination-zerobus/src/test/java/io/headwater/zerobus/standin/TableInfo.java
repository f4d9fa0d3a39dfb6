package io.headwater.zerobus.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.TableName;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.UUID;

/** Unity Catalog's description of a table, with the fields that no writer needs but all pay for. */
final class TableInfo {
  private static final long CREATED_MILLIS = 1_772_608_500_123L;
  private static final String OWNER = "data-platform@example.com";

  private TableInfo() {}

  static JsonObject of(TableName table, StandInSchema schema) {
    String id = id(table.name());
    String metastore = id("metastore");
    return new JsonObject()
        .put("name", table.parts().get(2))
        .put("catalog_name", table.parts().get(0))
        .put("schema_name", table.parts().get(1))
        .put("table_type", "MANAGED")
        .put("data_source_format", "DELTA")
        .put("columns", columns(schema))
        .put("storage_location", "s3://unity-catalog-storage/" + metastore + "/tables/" + id)
        .put("owner", OWNER)
        .put("properties", properties())
        .put("securable_kind", "TABLE_DELTA")
        .put("enable_predictive_optimization", "INHERIT")
        .put("generation", 3)
        .put("metastore_id", metastore)
        .put("full_name", table.name())
        .put("data_access_configuration_id", new UUID(0, 0).toString())
        .put("created_at", CREATED_MILLIS)
        .put("created_by", OWNER)
        .put("updated_at", CREATED_MILLIS)
        .put("updated_by", OWNER)
        .put("table_id", id)
        .put("delta_runtime_properties_kvpairs", JsonObject.of())
        .put("securable_type", "TABLE")
        .put(
            "effective_predictive_optimization_flag",
            JsonObject.of(
                "value", "ENABLE",
                "inherited_from_type", "METASTORE",
                "inherited_from_name", "metastore_aws_us_west_2"))
        .put("browse_only", false)
        .put("schema_id", id(table.parts().get(1)))
        .put("catalog_id", id(table.parts().get(0)));
  }

  private static JsonArray columns(StandInSchema schema) {
    JsonArray columns = new JsonArray();
    for (StandInType.Field column : schema.row().fields().values()) {
      StandInType.Decimal digits =
          column.type() instanceof StandInType.Decimal given
              ? given
              : new StandInType.Decimal(0, 0);
      columns.add(
          JsonObject.of(
              "name", column.name(),
              "type_text", column.type().text(),
              "type_name", column.type().catalogName(),
              "position", columns.size(),
              "type_precision", digits.precision(),
              "type_scale", digits.scale(),
              "type_json", column.sparkJson().encode(),
              "nullable", column.nullable()));
    }
    return columns;
  }

  private static JsonObject properties() {
    return new JsonObject()
        .put("delta.enableDeletionVectors", "true")
        .put("delta.enableRowTracking", "true")
        .put("delta.feature.appendOnly", "supported")
        .put("delta.feature.deletionVectors", "supported")
        .put("delta.feature.domainMetadata", "supported")
        .put("delta.feature.invariants", "supported")
        .put("delta.feature.rowTracking", "supported")
        .put("delta.lastCommitTimestamp", Long.toString(CREATED_MILLIS))
        .put("delta.lastUpdateVersion", "0")
        .put("delta.minReaderVersion", "3")
        .put("delta.minWriterVersion", "7")
        .put("delta.parquet.compression.codec", "zstd")
        .put("delta.rowTracking.materializedRowIdColumnName", "_row-id-col-" + id("row"));
  }

  private static String id(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }
}

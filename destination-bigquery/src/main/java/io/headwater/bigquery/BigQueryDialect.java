package io.headwater.bigquery;

import io.headwater.core.ddl.NewTable;
import io.headwater.core.ddl.SqlDialect;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes tables and grants in GoogleSQL. */
final class BigQueryDialect implements SqlDialect {
  static final String ROLE = "roles/bigquery.dataEditor";

  private static final int NUMERIC_SCALE = 9;
  private static final Pattern COLUMN_NAME =
      Pattern.compile(
          "(?i)(?!_partition|_table_|_file_|_row_timestamp|__root__|_colidentifier)"
              + "[\\p{L}\\p{M}\\p{N}_ &%=+:<>#|-]{1,300}");

  @Override
  public String create(NewTable table, String principal) {
    return createTable(table, false) + ";\n" + grant(table.name(), principal) + ";\n";
  }

  /** Makes no partitions: BigQuery refuses a row whose partitioning time is far from today. */
  String createTable(NewTable table, boolean ifMissing) {
    String clusterBy = table.kind().clusterBy();
    return createHead(table, ifMissing, false)
        + (clusterBy.isEmpty() ? ")" : ")\nCLUSTER BY " + clusterBy);
  }

  String grant(TableName table, String account) {
    return "GRANT `%s` ON TABLE %s TO \"serviceAccount:%s\""
        .formatted(ROLE, table(table, true), account.replace("\\", "\\\\").replace("\"", "\\\""));
  }

  @Override
  public String addColumns(TableName table, List<Column> columns) {
    return columns.stream()
        .map(column -> "\n  ADD COLUMN IF NOT EXISTS " + column(column, true))
        .collect(Collectors.joining(",", "ALTER TABLE " + table(table, true), ""));
  }

  @Override
  public String exampleSchema() {
    return "my-project.iot";
  }

  @Override
  public boolean takesColumn(String name) {
    return COLUMN_NAME.matcher(name).matches();
  }

  @Override
  public String quoted(String name) {
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`";
  }

  @Override
  public String table(TableName table, boolean quoteAll) {
    return quoted(table.name());
  }

  @Override
  public String type(ColumnType type) {
    if (type instanceof ColumnType.Decimal decimal) {
      return decimal.scale() == NUMERIC_SCALE ? "NUMERIC" : "BIGNUMERIC";
    } else if (type instanceof ColumnType.ArrayOf array) {
      return "ARRAY<" + type(array.element()) + ">";
    } else if (type instanceof ColumnType.Struct struct) {
      return struct.fields().stream()
          .map(field -> column(field, false))
          .collect(Collectors.joining(", ", "STRUCT<", ">"));
    }
    return type instanceof Scalar scalar ? nameOf(scalar) : type.ddl();
  }

  private static String nameOf(Scalar type) {
    return switch (type) {
      case BOOLEAN -> "BOOL";
      case TINYINT, SMALLINT, INT, BIGINT -> "INT64";
      case FLOAT, DOUBLE -> "FLOAT64";
      case BINARY -> "BYTES";
      case TIMESTAMP_NTZ -> "DATETIME";
      case VARIANT -> "JSON";
      case STRING, DATE, TIMESTAMP -> type.ddl();
    };
  }
}

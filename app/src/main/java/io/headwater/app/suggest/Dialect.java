package io.headwater.app.suggest;

import io.headwater.core.destination.Column;
import io.headwater.core.destination.ColumnType;
import io.headwater.core.destination.ColumnType.Scalar;
import io.headwater.core.model.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** How a type of destination is told to make a table. */
public enum Dialect {
  ZEROBUS,
  BIGQUERY,
  LOCAL;

  private static final int NUMERIC_SCALE = 9;

  /** The statements for a table. Its columns' names hold no backtick and no line break. */
  String create(TableName table, List<Column> columns, Set<String> onlyNull, String principal) {
    if (this == LOCAL) {
      return "-- "
          + table
          + " needs no CREATE TABLE: the local destination makes tables and columns as rows"
          + " come.\n";
    }
    List<String> parts = table.parts().stream().map(part -> "`" + part + "`").toList();
    String name = this == BIGQUERY ? "`" + table + "`" : String.join(".", parts);
    StringBuilder sql = new StringBuilder("CREATE TABLE " + name + " (\n");
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      sql.append("  `").append(column.name()).append("` ").append(typeName(column.type()));
      sql.append(i < columns.size() - 1 || this == ZEROBUS ? "," : "");
      sql.append(onlyNull.contains(column.name()) ? " -- only null so far\n" : "\n");
    }
    if (this == BIGQUERY) {
      return sql + ")\nPARTITION BY DATE(hw_received_at);\n";
    }
    return sql
        + """
          `%4$s` VARIANT -- takes the fields that fit no other column
        );
        ALTER TABLE %1$s ALTER COLUMN `%4$s` SET TAGS ('zerobus-rescue');
        GRANT USE CATALOG ON CATALOG %2$s TO `%5$s`;
        GRANT USE SCHEMA ON SCHEMA %2$s.%3$s TO `%5$s`;
        GRANT SELECT, MODIFY ON TABLE %1$s TO `%5$s`;
        """
            .formatted(
                name,
                parts.get(0),
                parts.get(1),
                Names.RESCUE_COLUMN,
                principal.replace("`", "``"));
  }

  private String typeName(ColumnType type) {
    if (this != BIGQUERY) {
      return type.ddl();
    } else if (type instanceof ColumnType.Decimal decimal) {
      return decimal.scale() == NUMERIC_SCALE ? "NUMERIC" : "BIGNUMERIC";
    }
    return Map.<ColumnType, String>of(
            Scalar.DOUBLE,
            "FLOAT64",
            Scalar.BIGINT,
            "INT64",
            Scalar.BOOLEAN,
            "BOOL",
            Scalar.VARIANT,
            "JSON")
        .getOrDefault(type, type.ddl());
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

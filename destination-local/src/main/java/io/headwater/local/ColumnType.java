package io.headwater.local;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types that columns get. A column has the first that holds all its values exactly. */
enum ColumnType {
  VARCHAR("VARCHAR"),
  BOOLEAN("BOOLEAN"),
  TIMESTAMP("TIMESTAMP"),
  BIGINT("BIGINT"),
  HUGEINT("HUGEINT"),
  DOUBLE("DOUBLE"),
  DECIMAL("DECIMAL(38,20)"),
  JSON("JSON");

  static final int DECIMAL_SCALE = 20;
  static final int DECIMAL_WHOLE_DIGITS = 18;

  private final String sql;

  ColumnType(String sql) {
    this.sql = sql;
  }

  static @Nullable ColumnType named(String sql) {
    return Stream.of(values()).filter(type -> type.sql.equals(sql)).findFirst().orElse(null);
  }

  String sql() {
    return sql;
  }

  boolean isNumber() {
    return compareTo(BIGINT) >= 0 && compareTo(DECIMAL) <= 0;
  }

  /** An expression for a column of this type as JSON, with no zeros that only the type added. */
  String toJson(String column) {
    return switch (this) {
      case JSON -> column;
      case VARCHAR, BOOLEAN -> "to_json(" + column + ")";
      case TIMESTAMP -> "to_json(replace(" + column + "::VARCHAR, ' ', 'T') || 'Z')";
      case BIGINT, HUGEINT -> column + "::VARCHAR::JSON";
      case DOUBLE -> "regexp_replace(" + column + "::VARCHAR, '\\.0$', '')::JSON";
      case DECIMAL -> "rtrim(rtrim(" + column + "::VARCHAR, '0'), '.')::JSON";
    };
  }
}

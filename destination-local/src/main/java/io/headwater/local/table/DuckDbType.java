package io.headwater.local.table;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types that columns get. A number column widens only to a later type in this list. */
public enum DuckDbType {
  VARCHAR("VARCHAR", 0),
  BOOLEAN("BOOLEAN", 0),
  TIMESTAMP("TIMESTAMP", 0),
  BIGINT("BIGINT", 0),
  HUGEINT("HUGEINT", 0),
  DOUBLE("DOUBLE", 0),
  DECIMAL("DECIMAL(38,20)", 20),
  /** A decimal with enough whole digits for any 64-bit number. */
  LARGE_DECIMAL("DECIMAL(38,18)", 18),
  JSON("JSON", 0);

  public static final int DECIMAL_DIGITS = 38;

  /** A double holds every whole number up to this one. */
  public static final long MAX_WHOLE_DOUBLE = 1L << 53;

  private final String sql;
  private final int scale;

  DuckDbType(String sql, int scale) {
    this.sql = sql;
    this.scale = scale;
  }

  public static @Nullable DuckDbType named(String sql) {
    return Stream.of(values()).filter(type -> type.sql.equals(sql)).findFirst().orElse(null);
  }

  public String sql() {
    return sql;
  }

  /** A decimal's digits after the point. */
  public int scale() {
    return scale;
  }

  public boolean isNumber() {
    return compareTo(BIGINT) >= 0 && compareTo(LARGE_DECIMAL) <= 0;
  }

  /** SQL that converts a column of this number type to another, by way of its decimal digits. */
  String convert(String column, DuckDbType to) {
    if (to == this) {
      return column;
    }
    return column + (this == BIGINT ? "::" : "::VARCHAR::") + to.sql;
  }

  /** A condition for the values in a column of this number type that a later type would change. */
  public String changedBy(String column, DuckDbType to) {
    String isLarge = column + " NOT BETWEEN -" + MAX_WHOLE_DOUBLE + " AND " + MAX_WHOLE_DOUBLE;
    if (to == DOUBLE) {
      return isLarge;
    }
    // The round trip is slow, so it skips the values that are sure to fit.
    String isDoubtful =
        switch (this) {
          case BIGINT, HUGEINT -> isLarge;
          case DOUBLE -> isLarge + " OR (abs(" + column + ") < 0.01 AND " + column + " <> 0)";
          default -> "true";
        };
    return String.format(
        "(%1$s) AND CASE WHEN %1$s THEN TRY_CAST(TRY_CAST(%2$s::VARCHAR AS %3$s)::VARCHAR AS %4$s)"
            + " IS DISTINCT FROM %2$s END",
        isDoubtful, column, to.sql, sql);
  }
}

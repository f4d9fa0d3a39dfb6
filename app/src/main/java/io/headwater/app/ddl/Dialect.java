package io.headwater.app.ddl;

import io.headwater.app.config.DestinationConfig;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** How a type of destination spells names and types in SQL. */
public enum Dialect {
  ZEROBUS,
  BIGQUERY,
  LOCAL;

  private static final int NUMERIC_SCALE = 9;
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*");
  private static final Pattern ZEROBUS_COLUMN = Pattern.compile("\\w{1,255}");
  private static final Pattern BIGQUERY_COLUMN =
      Pattern.compile(
          "(?i)(?!_partition|_table_|_file_|_row_timestamp|__root__|_colidentifier)"
              + "[\\p{L}\\p{M}\\p{N}_ &%=+:<>#|-]{1,300}");

  /** Those of BigQuery and of Databricks' ANSI mode together, since needless quotes do no harm. */
  private static final Set<String> RESERVED_WORDS =
      Set.of(
          """
          all alter and anti any array as asc assert_rows_modified at authorization between both by
          call case cast check collate collation column commit constraint contains create cross cube
          current current_date current_time current_timestamp current_user default define delete
          desc describe distinct drop else end enum escape except exclude execute exists external
          extract false fetch filter following for foreign from full function global grant
          graph_table group grouping groups hash having if ignore in inner insert intersect interval
          into is join lateral leading left like limit local lookup merge minus natural new no not
          null nulls of on only or order out outer over overlaps partition position preceding
          primary proto qualify range recursive references respect revoke right rollback rollup row
          rows select semi session_user set some sql start struct table tablesample then to trailing
          treat true truncate unbounded union unique unknown unnest update user using values when
          where window with within\
          """
              .split("\\s"));

  public static Dialect of(DestinationConfig destination) {
    return valueOf(destination.type().toUpperCase(Locale.ROOT));
  }

  /** Whether a column can have this name, even in backticks, and be written by the gateway. */
  public boolean takesColumn(String name) {
    return this == BIGQUERY
        ? BIGQUERY_COLUMN.matcher(name).matches()
        : ZEROBUS_COLUMN.matcher(name).matches();
  }

  /** A name in backticks. */
  String quoted(String name) {
    String escaped =
        this == BIGQUERY ? name.replace("\\", "\\\\").replace("`", "\\`") : name.replace("`", "``");
    return "`" + escaped + "`";
  }

  /** A name, in backticks if it needs them. */
  String identifier(String name) {
    boolean plain =
        PLAIN_NAME.matcher(name).matches()
            && !RESERVED_WORDS.contains(name.toLowerCase(Locale.ROOT));
    return plain ? name : quoted(name);
  }

  String table(TableName table, boolean quoteAll) {
    return this == BIGQUERY
        ? quoted(table.name())
        : table.parts().stream().map(part -> name(part, quoteAll)).collect(Collectors.joining("."));
  }

  String name(String name, boolean quoteAll) {
    return quoteAll ? quoted(name) : identifier(name);
  }

  String type(ColumnType type) {
    if (this != BIGQUERY) {
      return type.ddl();
    } else if (type instanceof ColumnType.Decimal decimal) {
      return decimal.scale() == NUMERIC_SCALE ? "NUMERIC" : "BIGNUMERIC";
    } else if (type instanceof ColumnType.ArrayOf array) {
      return "ARRAY<" + type(array.element()) + ">";
    } else if (type instanceof ColumnType.Struct struct) {
      return struct.fields().stream()
          .map(this::column)
          .collect(Collectors.joining(", ", "STRUCT<", ">"));
    }
    return type instanceof Scalar scalar ? bigQueryName(scalar) : type.ddl();
  }

  String column(Column column) {
    return identifier(column.name()) + " " + type(column.type());
  }

  private static String bigQueryName(Scalar type) {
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

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

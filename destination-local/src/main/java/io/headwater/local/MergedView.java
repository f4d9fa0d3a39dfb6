package io.headwater.local;

import io.headwater.core.model.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The view that takes a table's name once one of its numbers has outgrown its type. Changing the
 * type would rewrite every row. So the later values go to a column of their own, and the view shows
 * the two as one, to every DuckDB client.
 */
final class MergedView {
  /** Ends the name of the table behind the view. No sender's table can have it. */
  static final String TABLE_SUFFIX = "$stored";

  static final String ROWID_SCHEMA_SUFFIX = "$rowid";

  private MergedView() {}

  /** The name that senders use for a table of DuckDB's. */
  static String publicName(String table) {
    return table.endsWith(TABLE_SUFFIX)
        ? table.substring(0, table.length() - TABLE_SUFFIX.length())
        : table;
  }

  static boolean exists(DuckDbSession session, TableName table) throws SQLException {
    return session.hasRows(
        "FROM duckdb_views() WHERE lower(schema_name || '.' || view_name) = lower("
            + Sql.literal(table.name())
            + ")");
  }

  /** The name, in SQL, of a second view that also shows the table's {@code rowid}. */
  static String withRowIds(TableName table) {
    return Sql.qualified(Sql.schemaOf(table) + ROWID_SCHEMA_SUFFIX, Sql.nameOf(table));
  }

  /** The statements that make or replace both views, over a table that is named in SQL. */
  static List<String> definitions(TableName table, String stored, List<Column> columns) {
    String select = " AS SELECT " + selectList(columns);
    String from = " FROM " + stored + " AS stored";
    boolean hasOwn = columns.stream().anyMatch(column -> column.name().equalsIgnoreCase("rowid"));
    return List.of(
        "CREATE OR REPLACE VIEW " + Sql.qualified(table) + select + from,
        "CREATE SCHEMA IF NOT EXISTS " + Sql.identifier(Sql.schemaOf(table) + ROWID_SCHEMA_SUFFIX),
        "CREATE OR REPLACE VIEW " + withRowIds(table) + select + (hasOwn ? "" : ", rowid") + from);
  }

  /** The statements that drop both views, if they exist. No table may have the name. */
  static List<String> removals(String schema, String name) {
    return List.of(
        "DROP VIEW IF EXISTS " + Sql.qualified(schema, name),
        "DROP VIEW IF EXISTS " + Sql.qualified(schema + ROWID_SCHEMA_SUFFIX, name));
  }

  private static String selectList(List<Column> columns) {
    List<List<Column>> shown = new ArrayList<>();
    Map<String, List<Column>> byKey = new LinkedHashMap<>();
    for (Column column : columns) {
      List<Column> parts =
          column.role() == Column.Role.LATER_VALUES ? byKey.get(column.key()) : null;
      if (parts == null) {
        parts = new ArrayList<>();
        shown.add(parts);
      }
      parts.add(column);
      if (column.role() == Column.Role.VALUES || column.role() == Column.Role.LATER_VALUES) {
        byKey.put(column.key(), parts);
      }
    }
    return shown.stream().map(MergedView::merged).collect(Collectors.joining(", "));
  }

  private static String merged(List<Column> parts) {
    ColumnType type = parts.get(parts.size() - 1).type();
    String values =
        parts.stream()
            .map(part -> part.type().convert("stored." + part.sql(), type))
            .collect(Collectors.joining(", "));
    return (parts.size() == 1 ? values : "coalesce(" + values + ")") + " AS " + parts.get(0).sql();
  }
}

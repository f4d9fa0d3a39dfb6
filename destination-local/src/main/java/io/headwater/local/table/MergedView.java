package io.headwater.local.table;

import io.headwater.core.model.TableName;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.sql.SqlText;
import io.headwater.local.table.StoredColumn.Role;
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
public final class MergedView {
  /** The suffix of the table behind the view. No sender's table name can have it. */
  public static final String TABLE_SUFFIX = "$stored";

  public static final String ROWID_SCHEMA_SUFFIX = "$rowid";

  private MergedView() {}

  /** The name that senders use for a table of DuckDB's. */
  public static String publicName(String table) {
    return table.endsWith(TABLE_SUFFIX)
        ? table.substring(0, table.length() - TABLE_SUFFIX.length())
        : table;
  }

  public static boolean exists(DuckDbSession session, TableName table) throws SQLException {
    String views = "FROM duckdb_views() WHERE lower(schema_name || '.' || view_name) = lower(%s)";
    return session.hasRows(views.formatted(SqlText.literal(table.name())));
  }

  /** The name, in SQL, of a second view that also shows the table's {@code rowid}. */
  public static String withRowIds(TableName table) {
    return SqlText.qualified(SqlText.schemaOf(table) + ROWID_SCHEMA_SUFFIX, SqlText.nameOf(table));
  }

  /** The statements that make or replace both views, over a table that is named in SQL. */
  public static List<String> definitions(
      TableName table, String stored, List<StoredColumn> columns) {
    String select = " AS SELECT " + selectList(columns);
    String from = " FROM " + stored + " AS stored";
    boolean hasOwn = columns.stream().anyMatch(column -> column.name().equalsIgnoreCase("rowid"));
    return List.of(
        "CREATE OR REPLACE VIEW " + SqlText.qualified(table) + select + from,
        "CREATE SCHEMA IF NOT EXISTS "
            + SqlText.identifier(SqlText.schemaOf(table) + ROWID_SCHEMA_SUFFIX),
        "CREATE OR REPLACE VIEW " + withRowIds(table) + select + (hasOwn ? "" : ", rowid") + from);
  }

  /** The statements that drop both views, if they exist. No table may have the name. */
  public static List<String> removals(String schema, String name) {
    return List.of(
        "DROP VIEW IF EXISTS " + SqlText.qualified(schema, name),
        "DROP VIEW IF EXISTS " + SqlText.qualified(schema + ROWID_SCHEMA_SUFFIX, name));
  }

  private static String selectList(List<StoredColumn> columns) {
    List<List<StoredColumn>> shown = new ArrayList<>();
    Map<String, List<StoredColumn>> byKey = new LinkedHashMap<>();
    for (StoredColumn column : columns) {
      List<StoredColumn> parts =
          column.role() == Role.LATER_VALUES ? byKey.get(column.key()) : null;
      if (parts == null) {
        parts = new ArrayList<>();
        shown.add(parts);
      }
      parts.add(column);
      if (column.role() == Role.VALUES || column.role() == Role.LATER_VALUES) {
        byKey.put(column.key(), parts);
      }
    }
    return shown.stream().map(MergedView::merged).collect(Collectors.joining(", "));
  }

  private static String merged(List<StoredColumn> parts) {
    DuckDbType type = parts.get(parts.size() - 1).type();
    String values =
        parts.stream()
            .map(part -> part.type().convert("stored." + part.sql(), type))
            .collect(Collectors.joining(", "));
    return (parts.size() == 1 ? values : "coalesce(" + values + ")") + " AS " + parts.get(0).sql();
  }
}

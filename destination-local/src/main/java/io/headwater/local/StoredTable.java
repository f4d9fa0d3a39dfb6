package io.headwater.local;

import io.headwater.core.model.TableName;
import io.headwater.core.model.Text;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A table's columns, and the statements that make it hold new rows. The writer's thread owns it,
 * and throws it away when a statement fails.
 */
final class StoredTable {
  static final int MAX_COLUMNS = 500;

  private static final String EXTRA_COLUMN = "hw_extra";
  private static final Pattern COLUMN_NAME = Pattern.compile("\\P{Cc}{1,255}");

  private final Connection connection;
  private final TableName table;
  private final String tableSql;
  private final List<Column> columns = new ArrayList<>();
  private final Map<String, Integer> positions = new HashMap<>();
  private final Set<String> lowerCaseNames = new HashSet<>();
  private int extraPosition = -1;

  private StoredTable(Connection connection, TableName table) {
    this.connection = connection;
    this.table = table;
    this.tableSql = Sql.qualified(table);
  }

  /** Reads the columns; a table that does not exist has none. */
  static StoredTable load(Connection connection, TableName table) throws SQLException {
    StoredTable schema = new StoredTable(connection, table);
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT column_name, comment, data_type FROM duckdb_columns() WHERE lower(schema_name"
                + " || '.' || table_name) = lower(?) ORDER BY column_index")) {
      query.setString(1, table.name());
      try (ResultSet found = query.executeQuery()) {
        while (found.next()) {
          ColumnType type = ColumnType.named(found.getString(3));
          if (type == null) {
            throw new SQLException(
                "the column "
                    + Text.quote(found.getString(1))
                    + " of "
                    + table
                    + " has the type "
                    + found.getString(3)
                    + ", which Headwater does not write");
          }
          schema.register(Column.stored(found.getString(1), found.getString(2), type));
        }
      }
    }
    return schema;
  }

  List<Column> columns() {
    return columns;
  }

  /** The place of a key's own column, or -1. */
  int positionOf(String key) {
    return positions.getOrDefault(key, -1);
  }

  /** The place of the column for fields that have none of their own, or -1. */
  int extraPosition() {
    return extraPosition;
  }

  /**
   * Creates, extends and widens the table until it holds every value of the rows exactly. Returns
   * whether it changed.
   */
  boolean makeRoomFor(List<List<Field>> rows) throws SQLException {
    List<Column> before = List.copyOf(columns);
    int existing = columns.size();
    boolean needsExtra = false;
    for (Map.Entry<String, Set<ColumnType>> need : typesByKey(rows).entrySet()) {
      String key = need.getKey();
      int position = positionOf(key);
      if (position >= 0) {
        widen(position, need.getValue());
      } else if (positions.size() < MAX_COLUMNS && COLUMN_NAME.matcher(key).matches()) {
        register(new Column(freeName(key), key, need.getValue().iterator().next()));
      } else {
        needsExtra = true;
      }
    }
    // A table must have a column, even if all its rows are {}.
    if (extraPosition < 0 && (needsExtra || columns.isEmpty())) {
      register(new Column(freeName(EXTRA_COLUMN), null, ColumnType.JSON));
    }
    if (columns.size() > existing) {
      define(columns.subList(existing, columns.size()), existing == 0);
    }
    return !columns.equals(before);
  }

  private static Map<String, Set<ColumnType>> typesByKey(List<List<Field>> rows) {
    Map<String, Set<ColumnType>> types = new LinkedHashMap<>();
    for (List<Field> row : rows) {
      for (Field field : row) {
        types
            .computeIfAbsent(field.key(), key -> EnumSet.allOf(ColumnType.class))
            .retainAll(field.types());
      }
    }
    return types;
  }

  private void register(Column column) {
    if (column.key() == null) {
      extraPosition = columns.size();
    } else {
      positions.put(column.key(), columns.size());
    }
    lowerCaseNames.add(column.name().toLowerCase(Locale.ROOT));
    columns.add(column);
  }

  /** SQL ignores case, so of {@code temp} and {@code Temp} the later gets a number. */
  private String freeName(String key) {
    String name = key;
    for (int number = 2; lowerCaseNames.contains(name.toLowerCase(Locale.ROOT)); number++) {
      name = key + "_" + number;
    }
    return name;
  }

  /** One transaction, so that a column never exists without the comment that names its key. */
  private void define(List<Column> added, boolean isNewTable) throws SQLException {
    Sql.execute(connection, "BEGIN");
    if (isNewTable) {
      String definitions = added.stream().map(Column::definition).collect(Collectors.joining(", "));
      Sql.execute(connection, "CREATE SCHEMA IF NOT EXISTS " + Sql.identifier(Sql.schemaOf(table)));
      Sql.execute(connection, "CREATE TABLE " + tableSql + " (" + definitions + ")");
    }
    for (Column column : added) {
      if (!isNewTable) {
        Sql.execute(connection, "ALTER TABLE " + tableSql + " ADD COLUMN " + column.definition());
      }
      String comment = column.comment();
      if (comment != null) {
        Sql.execute(
            connection,
            "COMMENT ON COLUMN " + tableSql + "." + column.sql() + " IS " + Sql.literal(comment));
      }
    }
    Sql.execute(connection, "COMMIT");
  }

  private void widen(int position, Set<ColumnType> wanted) throws SQLException {
    Column column = columns.get(position);
    if (wanted.contains(column.type())) {
      return;
    }
    if (!Sql.hasRows(connection, "FROM " + tableSql + " WHERE " + column.sql() + " IS NOT NULL")) {
      retype(position, wanted.iterator().next(), "NULL");
      return;
    }
    for (ColumnType type : wanted) {
      if (holdsStoredNumbers(type, column)) {
        retype(position, type, column.sql() + "::VARCHAR::" + type.sql());
        return;
      }
    }
    retype(position, ColumnType.JSON, column.type().toJson(column.sql()));
  }

  /** Whether each stored number comes back unchanged from a wider type, by way of its digits. */
  private boolean holdsStoredNumbers(ColumnType type, Column column) throws SQLException {
    if (!type.isNumber() || !column.type().isNumber() || type.compareTo(column.type()) < 0) {
      return false;
    }
    return !Sql.hasRows(
        connection,
        String.format(
            "FROM %s WHERE TRY_CAST(TRY_CAST(%s::VARCHAR AS %s)::VARCHAR AS %s) IS DISTINCT FROM"
                + " %s",
            tableSql, column.sql(), type.sql(), column.type().sql(), column.sql()));
  }

  private void retype(int position, ColumnType type, String conversion) throws SQLException {
    Column column = columns.get(position);
    Sql.execute(
        connection,
        "ALTER TABLE "
            + tableSql
            + " ALTER "
            + column.sql()
            + " TYPE "
            + type.sql()
            + " USING "
            + conversion);
    columns.set(position, new Column(column.name(), column.key(), type));
  }
}

package io.headwater.local;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table as DuckDB lists it, in the connection's current database. */
record CatalogTable(String schema, String name, int columns, boolean hidesRowIds) {
  /** Statements that may name {@code rowid}. */
  @FunctionalInterface
  interface Changes {
    void run() throws SQLException;
  }

  /** No key gives a column this name, since it has a control character. */
  static final String RENAMED_ROWID = "rowid\u0001";

  static List<CatalogTable> all(Connection connection) throws SQLException {
    List<CatalogTable> tables = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet found =
            statement.executeQuery(
                "SELECT schema_name, table_name, count(*), bool_or(lower(column_name) = 'rowid')"
                    + " FROM duckdb_columns() WHERE database_name = current_database() AND"
                    + " table_oid IN (SELECT table_oid FROM duckdb_tables()) GROUP BY ALL ORDER BY"
                    + " ALL")) {
      while (found.next()) {
        tables.add(
            new CatalogTable(
                found.getString(1), found.getString(2), found.getInt(3), found.getBoolean(4)));
      }
    }
    return tables;
  }

  /** Leaves out the progress, and what another client made under a name that no record can have. */
  static List<CatalogTable> ours(Connection connection) throws SQLException {
    return all(connection).stream().filter(CatalogTable::holdsRecords).toList();
  }

  boolean holdsRecords() {
    return schema.contains(".");
  }

  /** The name that senders use, in lower case. */
  String key() {
    return (schema + "." + MergedView.publicName(name)).toLowerCase(Locale.ROOT);
  }

  String sql() {
    return Sql.identifier(schema) + "." + Sql.identifier(name);
  }

  /** The table with its columns as c0, c1 and so on, so that none hides {@code rowid}. */
  String numbered() {
    return IntStream.range(0, columns)
        .mapToObj(column -> "c" + column)
        .collect(Collectors.joining(", ", sql() + " AS numbered(", ")"));
  }

  long count(Connection connection) throws SQLException {
    return Sql.number(connection, "SELECT count(*) FROM " + sql());
  }

  /** One more than the last row's id. */
  long endRowId(Connection connection) throws SQLException {
    return Sql.number(connection, "SELECT max(rowid) + 1 FROM " + numbered());
  }

  /** Within a transaction. A sender's column {@code rowid} has another name meanwhile. */
  void changeByRowId(Connection connection, Changes changes) throws SQLException {
    if (!hidesRowIds) {
      changes.run();
      return;
    }
    String own =
        Sql.texts(connection, "SELECT column_name FROM (DESCRIBE " + sql() + ")").stream()
            .filter("rowid"::equalsIgnoreCase)
            .findFirst()
            .orElseThrow();
    rename(connection, own, RENAMED_ROWID);
    changes.run();
    rename(connection, RENAMED_ROWID, own);
  }

  private void rename(Connection connection, String from, String to) throws SQLException {
    Sql.execute(
        connection,
        "ALTER TABLE " + sql() + " RENAME " + Sql.identifier(from) + " TO " + Sql.identifier(to));
  }
}

package io.headwater.local;

import io.headwater.core.model.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Puts names and text into statements, and runs the simple ones. */
final class Sql {
  private Sql() {}

  static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String literal(String text) {
    return '\'' + text.replace("'", "''") + '\'';
  }

  static String schemaOf(TableName table) {
    return table.name().substring(0, table.name().lastIndexOf('.'));
  }

  static String nameOf(TableName table) {
    return table.name().substring(table.name().lastIndexOf('.') + 1);
  }

  /** The table as DuckDB knows it. */
  static String qualified(TableName table) {
    return identifier(schemaOf(table)) + "." + identifier(nameOf(table));
  }

  static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  static boolean hasRows(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query + " LIMIT 1")) {
      return rows.next();
    }
  }
}

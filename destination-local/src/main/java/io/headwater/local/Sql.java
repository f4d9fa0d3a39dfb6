package io.headwater.local;

import io.headwater.core.model.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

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

  /** The first row's first value; 0 if it is null. */
  static long number(Connection connection, String query) throws SQLException {
    List<Long> numbers = numbers(connection, query);
    if (numbers.isEmpty()) {
      throw new SQLException("no row came from " + query);
    }
    return numbers.get(0);
  }

  static List<Long> numbers(Connection connection, String query) throws SQLException {
    List<Long> numbers = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        numbers.add(rows.getLong(1));
      }
    }
    return numbers;
  }

  static List<String> texts(Connection connection, String query) throws SQLException {
    List<String> texts = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        texts.add(rows.getString(1));
      }
    }
    return texts;
  }

  static boolean hasRows(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query + " LIMIT 1")) {
      return rows.next();
    }
  }
}

package io.headwater.local;

import io.headwater.core.model.TableName;

/** Puts names and text into DuckDB's statements. */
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
    return qualified(schemaOf(table), nameOf(table));
  }

  static String qualified(String schema, String name) {
    return identifier(schema) + "." + identifier(name);
  }
}

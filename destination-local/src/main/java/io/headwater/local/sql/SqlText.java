package io.headwater.local.sql;

import io.headwater.core.model.TableName;

/** Puts names and text into DuckDB's statements. */
public final class SqlText {
  private SqlText() {}

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String literal(String text) {
    return '\'' + text.replace("'", "''") + '\'';
  }

  public static String schemaOf(TableName table) {
    return table.name().substring(0, table.name().lastIndexOf('.'));
  }

  public static String nameOf(TableName table) {
    return table.name().substring(table.name().lastIndexOf('.') + 1);
  }

  /** The table as DuckDB knows it. */
  public static String qualified(TableName table) {
    return qualified(schemaOf(table), nameOf(table));
  }

  public static String qualified(String schema, String name) {
    return identifier(schema) + "." + identifier(name);
  }
}

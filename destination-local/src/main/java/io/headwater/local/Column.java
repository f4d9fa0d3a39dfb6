package io.headwater.local;

import org.jspecify.annotations.Nullable;

/**
 * One column of a table.
 *
 * @param key the field that it stores, or null for the column of fields that have none of their own
 */
record Column(String name, @Nullable String key, ColumnType type) {
  private static final String KEY_COMMENT = "field: ";
  private static final String EXTRA_COMMENT = "fields without a column";

  /** A column as the database describes it. */
  static Column stored(String name, @Nullable String comment, ColumnType type) {
    if (EXTRA_COMMENT.equals(comment)) {
      return new Column(name, null, type);
    }
    String key =
        comment != null && comment.startsWith(KEY_COMMENT)
            ? comment.substring(KEY_COMMENT.length())
            : name;
    return new Column(name, key, type);
  }

  /** What must be remembered beside the name, if anything. */
  @Nullable String comment() {
    if (key == null) {
      return EXTRA_COMMENT;
    }
    return key.equals(name) ? null : KEY_COMMENT + key;
  }

  String sql() {
    return Sql.identifier(name);
  }

  String definition() {
    return sql() + " " + type.sql();
  }
}

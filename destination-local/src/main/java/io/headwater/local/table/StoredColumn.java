package io.headwater.local.table;

import io.headwater.local.sql.SqlText;
import org.jspecify.annotations.Nullable;

/**
 * One column of a table.
 *
 * @param key the field that it is for; empty for {@link Role#EXTRA}
 */
public record StoredColumn(String name, Role role, String key, DuckDbType type) {
  /** What a column holds. Its comment in the database is this text and the key. */
  public enum Role {
    VALUES("field: "),
    /** A field's values, marked as text for good, since the rows that showed it may be deleted. */
    TEXT("text of: "),
    /** A field's numbers, from the first one that its earlier column could not hold. */
    LATER_VALUES("later values of: "),
    /** As text, a field's values that its type cannot hold. */
    ODD_VALUES("odd values of: "),
    EXTRA("fields without a column");

    private final String comment;

    Role(String comment) {
      this.comment = comment;
    }
  }

  /** A column as the database describes it. */
  public static StoredColumn stored(String name, @Nullable String comment, DuckDbType type) {
    for (Role role : Role.values()) {
      if (comment != null && comment.startsWith(role.comment)) {
        return new StoredColumn(name, role, comment.substring(role.comment.length()), type);
      }
    }
    return new StoredColumn(name, Role.VALUES, name, type);
  }

  /** The comment to store with the column, or null if its name says all. */
  public @Nullable String comment() {
    return role == Role.VALUES && key.equals(name) ? null : role.comment + key;
  }

  public String sql() {
    return SqlText.identifier(name);
  }

  public String definition() {
    return sql() + " " + type.sql();
  }
}

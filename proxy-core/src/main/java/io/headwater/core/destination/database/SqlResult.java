package io.headwater.core.destination.database;

import io.headwater.core.json.JsonText;
import java.util.List;

/**
 * The answer to a query.
 *
 * @param columns the names, which need not be unique
 * @param truncated whether more rows followed, past the bound on rows or bytes
 */
public record SqlResult(List<String> columns, List<List<Value>> rows, boolean truncated) {
  /** A value's JSON type. Times are strings, in ISO 8601 and UTC. */
  public enum Kind {
    NULL,
    BOOLEAN,
    NUMBER,
    STRING,
    /** An object or an array. */
    NESTED
  }

  /**
   * One exact value.
   *
   * @param text for display: a string's content, else the JSON. It may hold control characters.
   */
  public record Value(Kind kind, String text) {
    public static final Value NULL = new Value(Kind.NULL, "null");

    /** The value as valid JSON on one line, to be written as it is. */
    public String json() {
      return kind == Kind.STRING ? JsonText.quote(text) : text;
    }
  }
}

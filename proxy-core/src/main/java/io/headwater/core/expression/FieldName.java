package io.headwater.core.expression;

import io.headwater.core.json.JsonPath;

/**
 * A field that an expression reads.
 *
 * @param isInRecord whether it was written below {@code record}, and so is the field as it was
 *     sent, and no capture or column of that name
 */
public record FieldName(JsonPath path, boolean isInRecord) {
  /** The name that stands for the whole record. */
  public static final String RECORD = "record";

  public static FieldName of(String path) {
    return new FieldName(new JsonPath(path), false);
  }

  /** Whether this is the plain name of a column, and no path into the record. */
  public boolean isColumn(String column) {
    return !isInRecord && path.text().equals(column);
  }

  @Override
  public String toString() {
    return path.text();
  }
}

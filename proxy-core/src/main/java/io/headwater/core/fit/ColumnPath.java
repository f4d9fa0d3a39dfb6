package io.headwater.core.fit;

import org.jspecify.annotations.Nullable;

/** The path from a row to a nested value, for use in reasons. */
record ColumnPath(@Nullable ColumnPath parent, String name) {
  private static final String ELEMENT = "[]";

  /** The path to any element of the array at this path. */
  ColumnPath element() {
    return new ColumnPath(this, ELEMENT);
  }

  @Override
  public String toString() {
    return parent == null ? name : parent + (name.equals(ELEMENT) ? "" : ".") + name;
  }
}

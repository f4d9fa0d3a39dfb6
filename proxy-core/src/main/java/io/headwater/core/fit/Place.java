package io.headwater.core.fit;

import org.jspecify.annotations.Nullable;

/** The way from a row to a value. */
record Place(@Nullable Place parent, String name) {
  private static final String ELEMENT = "[]";

  /** Any element of the array that is here. */
  Place element() {
    return new Place(this, ELEMENT);
  }

  @Override
  public String toString() {
    return parent == null ? name : parent + (name.equals(ELEMENT) ? "" : ".") + name;
  }
}

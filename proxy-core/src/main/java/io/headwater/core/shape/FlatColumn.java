package io.headwater.core.shape;

/**
 * A column whose name {@code flatten} made, with the field that gave it.
 *
 * @param path the field's path within the picked object
 * @param keys the keys that the name was made of, joined by dots. Unlike the path, they begin below
 *     a split array, and with the new name of an object that is renamed.
 */
record FlatColumn(String name, String path, String keys) {
  boolean isSameFieldAs(FlatColumn other) {
    return keys.equalsIgnoreCase(other.keys);
  }

  /** The size of this record in memory, roughly. */
  long bytes() {
    return 160 + 2L * (name.length() + path.length() + keys.length());
  }
}

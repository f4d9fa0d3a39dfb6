package io.headwater.core.shape;

import org.jspecify.annotations.Nullable;

/**
 * Where a value lies in its record.
 *
 * @param key as it was sent, or an array element's index
 * @param isIndex whether the key may be an index, which a path may leave out
 * @param isTop whether it is the picked object, or the record where nothing is picked
 */
record FieldPath(@Nullable FieldPath parent, String key, boolean isIndex, boolean isTop) {
  private static final FieldPath RECORD = new FieldPath(null, "", false, false);

  /** The object that a route picks; {@code pick} is empty for the whole record. */
  static FieldPath top(String pick) {
    FieldPath picked = RECORD.below(pick);
    return new FieldPath(picked.parent, picked.key, picked.isIndex, true);
  }

  /** Parses a path from the top of the record, on a route with this {@code pick}. */
  static FieldPath of(String path, String pick) {
    String prefix = pick.isEmpty() ? "" : pick + ".";
    if (path.equals(pick)) {
      return top(pick);
    }
    return path.startsWith(prefix)
        ? top(pick).below(path.substring(prefix.length()))
        : RECORD.below(path);
  }

  FieldPath member(String name) {
    return new FieldPath(this, name, false, false);
  }

  FieldPath element(int index) {
    return new FieldPath(this, Integer.toString(index), true, false);
  }

  /** Appends a path as the config writes it, in which a number may be an index. */
  FieldPath below(String path) {
    FieldPath place = this;
    for (String step : path.split("\\.", -1)) {
      boolean isNumber = !step.isEmpty() && step.chars().allMatch(Character::isDigit);
      place = new FieldPath(place, step, isNumber, false);
    }
    return place;
  }

  /**
   * Whether the keys that lead here end with these, in any letter case.
   *
   * @param keys joined by dots; a key that was sent with dots in it counts as several
   * @param fromTop whether they must lead here all the way from the top
   */
  boolean endsWith(String keys, boolean fromTop) {
    return endsWith(keys, keys.length(), fromTop);
  }

  /** Whether {@code flatten} would give this field the name, if arrays on its path were objects. */
  boolean flattensTo(String column) {
    FieldPath above = parent;
    while (above != null && above.isIndex && !above.isTop) {
      above = above.parent;
    }
    String own = FieldWalk.columnName(key);
    int start = column.length() - own.length();
    if (above == null || !column.regionMatches(true, start, own, 0, own.length())) {
      return false;
    }
    return start == 0
        ? above.isTop || above.parent == null
        : column.charAt(start - 1) == '_' && above.flattensTo(column.substring(0, start - 1));
  }

  private boolean endsWith(String keys, int end, boolean fromTop) {
    String own = key.strip();
    int start = end - own.length();
    if (start < 0) {
      return !fromTop
          && own.charAt(-start - 1) == '.'
          && own.regionMatches(true, -start, keys, 0, end);
    }
    boolean beginsAKey = start == 0 || keys.charAt(start - 1) == '.';
    if (!beginsAKey || !keys.regionMatches(true, start, own, 0, own.length())) {
      return false;
    }
    for (FieldPath above = parent; above != null; above = above.isIndex ? above.parent : null) {
      if (start == 0 ? !fromTop || above.isTop : above.endsWith(keys, start - 1, fromTop)) {
        return true;
      }
    }
    return false;
  }
}

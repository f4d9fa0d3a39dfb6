package io.headwater.core.route;

import java.util.List;

/** A pattern over a source's levels: {@code +} is any one level, and a last {@code #} the rest. */
public final class SourcePattern {
  private final String text;
  private final List<String> levels;

  /** Throws IllegalArgumentException, with a message for the operator, if it is no pattern. */
  public SourcePattern(String text) {
    this.text = text;
    this.levels = List.of(text.split("/", -1));
    if (text.isEmpty()) {
      throw new IllegalArgumentException("a pattern cannot be empty; # matches every source");
    }
    for (int i = 0; i < levels.size(); i++) {
      String level = levels.get(i);
      if (level.contains("#") && (level.length() > 1 || i < levels.size() - 1)) {
        throw new IllegalArgumentException("# must be the whole last level, as in sensors/#");
      }
      if (level.contains("+") && level.length() > 1) {
        throw new IllegalArgumentException("+ must be a whole level, as in sensors/+/state");
      }
      if (level.contains("{") || level.contains("*")) {
        throw new IllegalArgumentException("write + for any one level and # for all the rest");
      }
    }
  }

  public boolean matches(String source) {
    int start = 0;
    for (String level : levels) {
      if (level.equals("#")) {
        return true;
      }
      if (start > source.length()) {
        return false;
      }
      int slash = source.indexOf('/', start);
      int end = slash < 0 ? source.length() : slash;
      if (!level.equals("+")
          && !(end - start == level.length() && source.startsWith(level, start))) {
        return false;
      }
      start = end + 1;
    }
    return start > source.length();
  }

  @Override
  public String toString() {
    return text;
  }
}

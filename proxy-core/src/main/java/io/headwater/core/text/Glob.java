package io.headwater.core.text;

import java.util.List;

/** A pattern in which {@code *} stands for any run of characters. It never backtracks. */
public final class Glob {
  private final String text;
  private final List<String> parts;

  public Glob(String text) {
    this.text = text;
    this.parts = List.of(text.split("\\*", -1));
  }

  public boolean matches(String candidate) {
    if (parts.size() == 1) {
      return text.equals(candidate);
    }
    String last = parts.get(parts.size() - 1);
    if (!candidate.startsWith(parts.get(0)) || !candidate.endsWith(last)) {
      return false;
    }
    int at = parts.get(0).length();
    for (String part : parts.subList(1, parts.size() - 1)) {
      int found = candidate.indexOf(part, at);
      if (found < 0) {
        return false;
      }
      at = found + part.length();
    }
    return at <= candidate.length() - last.length();
  }

  @Override
  public String toString() {
    return text;
  }
}

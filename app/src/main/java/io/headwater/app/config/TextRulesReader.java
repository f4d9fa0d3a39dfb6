package io.headwater.app.config;

import io.headwater.core.route.TextRules;
import java.util.List;

/** Reads the keys of a route that say how its text is written. */
final class TextRulesReader {
  static final List<String> KEYS = List.of("decimal_mark");

  private TextRulesReader() {}

  static TextRules read(Section route) throws ConfigException {
    return new TextRules(route.get("decimal_mark", Values::decimalMark, ""));
  }
}

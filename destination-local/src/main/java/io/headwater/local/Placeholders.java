package io.headwater.local;

import java.util.regex.Pattern;

/** The texts that devices send in place of a reading, which say nothing of a column's type. */
final class Placeholders {
  private static final int MAX_CHARS = 32;

  /** In the syntax that Java and DuckDB share. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile(
          "(?i)[ \\p{P}]*(n/?a|nan|null|nil|none|\\+?inf(inity)?|unknown|unavailable|undefined"
              + "|invalid|no ?data|offline|timeout"
              + "|e-[0-9]{1,3}|(sensor[ _])?(err(or)?|fail(ed|ure)?|fault)[ \\p{P}]*[0-9]*)?"
              + "[ \\p{P}]*");

  private Placeholders() {}

  static boolean is(String text) {
    return text.length() <= MAX_CHARS && PLACEHOLDER.matcher(text).matches();
  }

  /** A condition for the values of a text column that are neither null nor a placeholder. */
  static String others(String column) {
    return String.format(
        "length(%1$s) > %2$s OR NOT regexp_full_match(%1$s, %3$s)",
        column, MAX_CHARS, Sql.literal(PLACEHOLDER.pattern()));
  }
}

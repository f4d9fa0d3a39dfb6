package io.headwater.core.value;

import java.util.regex.Pattern;

/**
 * The words that devices send in place of a reading. The more a mistake would cost, the fewer words
 * a reader takes.
 */
public enum FailedReading {
  /** Bare words in JSON, which become null. */
  IN_JSON(9, "(?i)[+-]?(nan|inf|infinity)"),

  /** Cells that become null in a column of numbers. Letter case matters, since Nan is a name. */
  NULL_CELL(9, "null|NULL|[+-]?(nan|NaN|NAN|inf|Inf|INF|infinity|Infinity|INFINITY)"),

  /** Cells that stay text, and do not make their line of CSV a header, a note or units. */
  TEXT_CELL(
      40,
      "(?i)\\p{javaWhitespace}*(n/?a|n\\.a\\.|none|nil|err(or)?|fault|ovf|#n/a|#[a-z/0]+[!?]"
          + "|[-\u2013\u2014?*]+)\\p{javaWhitespace}*"),

  /**
   * Strings that stay text, and say nothing of an inferred column's type. The pattern is in the
   * syntax that Java and DuckDB share.
   */
  PLACEHOLDER(
      32,
      "(?i)[ \\p{P}]*(n/?a|nan|null|nil|none|\\+?inf(inity)?|unknown|unavailable|undefined"
          + "|invalid|no ?data|offline|timeout"
          + "|e-[0-9]{1,3}|(sensor[ _])?(err(or)?|fail(ed|ure)?|fault)[ \\p{P}]*[0-9]*)?"
          + "[ \\p{P}]*");

  private final int maxChars;
  private final Pattern pattern;

  FailedReading(int maxChars, String regex) {
    this.maxChars = maxChars;
    this.pattern = Pattern.compile(regex);
  }

  public boolean matches(String text) {
    return text.length() <= maxChars && pattern.matcher(text).matches();
  }

  /** The length of the longest text that can match. */
  public int maxChars() {
    return maxChars;
  }

  public String regex() {
    return pattern.pattern();
  }
}

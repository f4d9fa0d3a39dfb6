package io.headwater.core.value;

import java.util.regex.Pattern;

/**
 * The spellings that count as a number, for each kind of reader. {@link CellValue} has the
 * spellings with a decimal comma or with thousands.
 */
public enum NumberSyntax {
  /** A JSON number. */
  JSON("-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?" + exponent("++")),

  /** A JSON number that is short enough to go into a row unparsed. */
  SHORT_JSON("-?(?:0|[1-9]\\d{0,399})(?:\\.\\d{1,400})?" + exponent("{1,3}")),

  /** Text for a column that the table declares as a number, where 007 can only mean 7. */
  FOR_DECLARED_COLUMN(decimal("\\d++") + exponent("{1,6}")),

  /** Text for a column whose type was inferred. 007 is a code, which 7 would not give back. */
  FOR_INFERRED_COLUMN(decimal("0|[1-9]\\d*+") + exponent("++")),

  /** A value in a route's filter, where 007 is a code and not a number. */
  IN_FILTER(decimal("0|[1-9]\\d*+") + exponent("{1,3}")),

  /** Digits alone, with or without a sign. */
  WHOLE("[+-]?\\d++"),

  /** Any spelling of zero, among texts that are known to be numbers. */
  ZERO("[+-]?[0.]++(?:[eE].*)?");

  private final Pattern pattern;

  NumberSyntax(String regex) {
    this.pattern = Pattern.compile(regex);
  }

  public boolean matches(String text) {
    return pattern.matcher(text).matches();
  }

  /** A decimal's regex. Unlike JSON, it allows a plus sign, and a point with digits on one side. */
  private static String decimal(String wholePart) {
    return "[+-]?(?:(?:" + wholePart + ")(?:\\.\\d*+)?|\\.\\d++)";
  }

  private static String exponent(String digitCount) {
    return "(?:[eE][+-]?\\d" + digitCount + ")?";
  }
}

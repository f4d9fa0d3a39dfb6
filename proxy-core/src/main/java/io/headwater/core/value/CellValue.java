package io.headwater.core.value;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The readings of a cell's text as a number, a boolean or null. No number passes through a double.
 *
 * @param withPoint its JSON if the decimal mark is a point; null if it then has none
 * @param withComma the same for a comma
 */
public record CellValue(Kind kind, @Nullable String withPoint, @Nullable String withComma) {
  private static final CellValue WORD = new CellValue(Kind.WORD, null, null);
  private static final int MAX_NUMBER_CHARS = 810;

  private static final Set<String> TRUE = Set.of("true", "True", "TRUE");
  private static final Set<String> FALSE = Set.of("false", "False", "FALSE");
  private static final Pattern WITH_POINT = numeral("\\.", ",");
  private static final Pattern WITH_COMMA = numeral(",", ".");
  private static final Pattern NOT_A_DIGIT = Pattern.compile("\\D");
  private static final Pattern LEADING_ZEROS = Pattern.compile("^0+(?=\\d)");

  /** A number with leading zeros, a telephone number or an IP address. */
  private static final Pattern CODE =
      Pattern.compile("0\\d.*|\\+[\\d ]{8,}|\\d+( \\d{3}){2,}|\\d{1,3}(\\.\\d{3}){3}");

  /**
   * The names of columns that hold versions. Not kwh_rev, which is energy in reverse, nor
   * conversion.
   */
  private static final Pattern VERSION_NAME =
      Pattern.compile(
          "(?i)(.*[ _.-])?(fw|ver|release|build)|((fw|sw|hw|board)[ _.-]?)?(ver|rev)"
              + "|.*(firmware|software|revision|(?<!(?<![a-z])(con|in|di))version).*");

  public enum Kind {
    EMPTY,
    /** A word for no value, such as {@code NaN}. */
    NULL,
    BOOLEAN,
    NUMBER,
    /** The text can be read as a number, but is written like an identifier, such as 007. */
    CODE,
    WORD
  }

  public static CellValue of(String cell) {
    String text = cell.strip();
    if (text.isEmpty()) {
      return same(Kind.EMPTY, "null");
    }
    if (text.length() > MAX_NUMBER_CHARS) {
      return WORD;
    }
    if (beginsAsNumber(text)) {
      return isPlainWhole(text) ? same(Kind.NUMBER, text) : number(text);
    }
    if (TRUE.contains(text) || FALSE.contains(text)) {
      return same(Kind.BOOLEAN, Boolean.toString(TRUE.contains(text)));
    }
    return FailedReading.NULL_CELL.matches(text) ? same(Kind.NULL, "null") : WORD;
  }

  /** Whether a digit comes first, or after a sign and a decimal mark, as in a number or a date. */
  public static boolean beginsAsNumber(String text) {
    int at = !text.isEmpty() && "+-\u2212".indexOf(text.charAt(0)) >= 0 ? 1 : 0;
    at += at < text.length() && ".,".indexOf(text.charAt(at)) >= 0 ? 1 : 0;
    return at < text.length() && isDigit(text.charAt(at));
  }

  /** Whether the cell's value depends on the decimal mark, as that of 1,234 does. */
  public boolean isAmbiguous() {
    return withPoint != null && withComma != null && !withPoint.equals(withComma);
  }

  /** Whether the cell has a reading under this mark. With no mark, whether it is unambiguous. */
  public boolean isWrittenWith(String mark) {
    return mark.isEmpty() ? !isAmbiguous() : (mark.equals(".") ? withPoint : withComma) != null;
  }

  /** Whether the cell has a fraction in a column named like a version, where 1.10 is not 1.1. */
  public boolean isVersionIn(String column) {
    return withPoint != null && withPoint.indexOf('.') > 0 && isVersionName(column);
  }

  public static boolean isVersionName(String column) {
    return column.length() < 100 && VERSION_NAME.matcher(column).matches();
  }

  /**
   * The cell's only reading, else its reading under the decimal mark; null if it has none. With no
   * mark to choose by, the two readings come as an array, which no column of numbers takes.
   */
  public @Nullable String json(String mark) {
    if (!isAmbiguous()) {
      return withPoint != null ? withPoint : withComma;
    }
    if (mark.isEmpty()) {
      return "[" + withPoint + "," + withComma + "]";
    }
    return mark.equals(".") ? withPoint : withComma;
  }

  private static CellValue same(Kind kind, String json) {
    return new CellValue(kind, json, json);
  }

  private static CellValue number(String text) {
    String withPoint = json(WITH_POINT.matcher(text));
    String withComma = json(WITH_COMMA.matcher(text));
    if (withPoint == null && withComma == null) {
      return WORD;
    }
    return new CellValue(
        CODE.matcher(text).matches() ? Kind.CODE : Kind.NUMBER, withPoint, withComma);
  }

  /**
   * A number's pattern. Its groups are the sign, plain digits, grouped digits, the fraction and the
   * exponent.
   */
  private static Pattern numeral(String mark, String thousands) {
    return Pattern.compile(
        "([+\\-\u2212]?)(?:(\\d{0,400}+)|([1-9]\\d{0,2}(?:["
            + thousands
            + " \u00a0\u202f'\u2019]\\d{3}){1,9}))(?:"
            + mark
            + "(\\d{1,400}+))?([eE][+-]?\\d{1,3})?");
  }

  private static @Nullable String json(Matcher numeral) {
    if (!numeral.matches()) {
      return null;
    }
    String whole = numeral.group(2);
    if (whole == null) {
      whole = NOT_A_DIGIT.matcher(numeral.group(3)).replaceAll("");
    } else if (whole.isEmpty()) {
      whole = "0";
    } else if (whole.length() > 1 && whole.charAt(0) == '0') {
      whole = LEADING_ZEROS.matcher(whole).replaceFirst("");
    }
    return (numeral.group(1).isEmpty() || numeral.group(1).equals("+") ? "" : "-")
        + whole
        + (numeral.group(4) == null ? "" : "." + numeral.group(4))
        + (numeral.group(5) == null ? "" : numeral.group(5));
  }

  /** Whether the text is digits with no leading zero: the commonest cell, read with no regex. */
  private static boolean isPlainWhole(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (!isDigit(text.charAt(i))) {
        return false;
      }
    }
    return text.length() == 1 || (text.charAt(0) != '0' && text.length() <= 400);
  }

  private static boolean isDigit(char character) {
    return character >= '0' && character <= '9';
  }
}

package io.headwater.core.fit.convert;

import io.headwater.core.schema.ColumnType;
import io.headwater.core.value.Decimals;
import io.headwater.core.value.NumberSyntax;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Converts between the spellings of a number, and never changes its value. */
public final class NumberConverter {
  /** The longest number read. Parsing takes quadratic time, and no column holds more digits. */
  private static final int MAX_CHARS = 1000;

  /** With no exponent, a number of this length is within the range of a FLOAT. */
  public static final int FLOAT_DIGITS = 38;

  private static final int LONG_DIGITS = 19;

  private NumberConverter() {}

  /** The number that the text spells, or null. */
  static @Nullable BigDecimal parse(String text) {
    String number = text.strip();
    return number.length() <= MAX_CHARS && NumberSyntax.FOR_DECLARED_COLUMN.matches(number)
        ? new BigDecimal(number)
        : null;
  }

  /** The digits of a positive whole number of up to 20 digits, or else null. */
  static @Nullable String digits(BigDecimal value) {
    BigDecimal shortest = value.stripTrailingZeros();
    boolean isWhole = value.signum() > 0 && shortest.scale() <= 0;
    return isWhole && Decimals.wholeDigits(shortest) <= LONG_DIGITS + 1
        ? shortest.toPlainString()
        : null;
  }

  public static long whole(String text, long max) throws Misfit {
    BigDecimal value = require(text).stripTrailingZeros();
    if (value.scale() > 0) {
      throw Misfit.because("it has a fraction");
    }
    if (Decimals.wholeDigits(value) > LONG_DIGITS
        || value.compareTo(BigDecimal.valueOf(max)) > 0
        || value.compareTo(BigDecimal.valueOf(-max - 1)) < 0) {
      throw Misfit.because("it is out of range");
    }
    return value.longValueExact();
  }

  /** Converts text to a JSON number, with the same digits where JSON allows them. */
  public static String floating(String text, boolean single) throws Misfit {
    BigDecimal value = require(text);
    requireFloating(text, single);
    return NumberSyntax.JSON.matches(text) ? text : value.toString();
  }

  /** Refuses a number that the type would make infinite or zero. */
  public static void requireFloating(String number, boolean single) throws Misfit {
    if (number.length() <= FLOAT_DIGITS && number.indexOf('e') < 0 && number.indexOf('E') < 0) {
      return;
    }
    double nearest = single ? Float.parseFloat(number) : Double.parseDouble(number);
    if (Double.isInfinite(nearest) || (nearest == 0 && !NumberSyntax.ZERO.matches(number))) {
      throw Misfit.misleading("it is out of range");
    }
  }

  /**
   * The number as a DECIMAL's text.
   *
   * @param quoted whether the destination would take the value as it is, and round it
   */
  public static String decimal(BigDecimal value, ColumnType.Decimal type, boolean quoted)
      throws Misfit {
    requireRange(value, type);
    BigDecimal shortest = value.stripTrailingZeros();
    if (shortest.scale() > type.scale()) {
      String why = "it would be rounded";
      throw quoted ? Misfit.misleading(why) : Misfit.because(why);
    }
    return (value.scale() > type.scale() || value.scale() < 0 ? shortest : value).toPlainString();
  }

  public static void requireRange(BigDecimal value, ColumnType.Decimal type) throws Misfit {
    if (Decimals.wholeDigits(value) > type.precision() - type.scale()) {
      throw Misfit.because("it is out of range");
    }
  }

  public static BigDecimal require(String text) throws Misfit {
    BigDecimal value = parse(text);
    if (value == null) {
      throw Misfit.wrongType();
    }
    return value;
  }
}

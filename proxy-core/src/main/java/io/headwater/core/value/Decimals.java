package io.headwater.core.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;

/** Says how large a decimal number is, and whether a double would keep it. */
public final class Decimals {
  /** A double holds any decimal of this many digits. */
  public static final int DOUBLE_DIGITS = 15;

  /** The longest number that type inference parses, since parsing takes quadratic time. */
  public static final int MAX_INFERRED_CHARS = 100;

  private Decimals() {}

  /** The number of digits ahead of the point: 0 for zero, and negative for 0.001. */
  public static long wholeDigits(BigDecimal value) {
    return value.signum() == 0 ? 0 : (long) value.precision() - value.scale();
  }

  /** Whether a finite double, shown with the fewest digits that identify it, shows this value. */
  public static boolean isShownAs(double nearest, BigDecimal value) {
    return new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(value) == 0;
  }

  /** Whether a double, rounded to as many digits as the value has (as by %.17g), equals it. */
  public static boolean roundsTo(double nearest, BigDecimal value) {
    return new BigDecimal(nearest).round(new MathContext(value.precision())).compareTo(value) == 0;
  }
}

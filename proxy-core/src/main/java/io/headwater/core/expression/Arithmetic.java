package io.headwater.core.expression;

import com.ezylang.evalex.EvaluationException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Decimal arithmetic, on numbers that are bounded so that no step takes long. */
final class Arithmetic {
  /** The most digits on either side of the point, which is enough for any double. */
  static final int MAX_DIGITS = 400;

  static final String OUT_OF_RANGE =
      " has more than " + MAX_DIGITS + " digits before or after its point";

  private static final int MAX_CHARS = 2 * MAX_DIGITS + 10;

  /** Most quotients that end do so within a long, where dividing is many times faster. */
  private static final MathContext SHORT = new MathContext(16, RoundingMode.DOWN);

  private static final int MAX_PLACES = 38;
  private static final int MAX_BIT = 63;

  @FunctionalInterface
  interface Step {
    BigDecimal apply(BigDecimal left, BigDecimal right) throws EvaluationException;
  }

  private Arithmetic() {}

  /** The number that a text spells, or null if it is out of range. */
  static @Nullable BigDecimal parse(String text) {
    try {
      BigDecimal number = text.length() <= MAX_CHARS ? new BigDecimal(text) : null;
      if (number != null && number.signum() == 0) {
        return BigDecimal.ZERO;
      }
      return number != null && isInRange(number) ? number : null;
    } catch (NumberFormatException hugeExponent) {
      return null;
    }
  }

  static boolean isInRange(BigDecimal number) {
    return number.scale() <= MAX_DIGITS && (long) number.precision() - number.scale() <= MAX_DIGITS;
  }

  /** Applies a step from left to right. A null makes the result null, but hides no wrong type. */
  static @Nullable BigDecimal fold(Operands operands, Step step) throws EvaluationException {
    BigDecimal result = operands.number(0);
    for (int i = 1; i < operands.count(); i++) {
      BigDecimal next = operands.number(i);
      result = result == null || next == null ? null : step.apply(result, next);
    }
    return result;
  }

  static @Nullable BigDecimal divide(Operands operands) throws EvaluationException {
    return fold(
        operands,
        (dividend, divisor) -> {
          requireDivisor(operands, divisor);
          BigDecimal quotient = dividend.divide(divisor, SHORT);
          if (quotient.multiply(divisor).compareTo(dividend) != 0) {
            quotient = dividend.divide(divisor, Evaluation.WORKING);
            noteUnlessEqual(operands, quotient.multiply(divisor), dividend);
          }
          return quotient;
        });
  }

  /**
   * The remainder has the dividend's sign. BigDecimal's own is slow if the scales are far apart.
   */
  static @Nullable BigDecimal remainder(Operands operands) throws EvaluationException {
    return fold(
        operands,
        (dividend, divisor) -> {
          requireDivisor(operands, divisor);
          BigDecimal settled = operands.evaluation().settle(dividend);
          return settled.subtract(settled.divide(divisor, 0, RoundingMode.DOWN).multiply(divisor));
        });
  }

  static @Nullable BigDecimal squareRoot(Operands operands) throws EvaluationException {
    BigDecimal square = operands.number(0);
    if (square == null) {
      return null;
    } else if (square.signum() < 0) {
      throw operands.failure("SQRT has a number below zero; MAX(x, 0) prevents that");
    }
    BigDecimal root = square.round(Evaluation.WORKING).sqrt(Evaluation.WORKING);
    noteUnlessEqual(operands, root.multiply(root), square);
    return root;
  }

  /** Rounds to the places that a second operand gives, or else to a whole number. */
  static @Nullable BigDecimal round(Operands operands, RoundingMode mode)
      throws EvaluationException {
    BigDecimal number = operands.number(0);
    BigDecimal places = operands.count() > 1 ? operands.number(1) : BigDecimal.ZERO;
    if (number == null || places == null) {
      return null;
    }
    int scale = whole(operands, places, -MAX_PLACES, MAX_PLACES);
    return operands.evaluation().settle(number).setScale(scale, mode);
  }

  /** Whether a bit of a whole number is set. A negative number is in two's complement. */
  static @Nullable Boolean bit(Operands operands) throws EvaluationException {
    BigDecimal word = operands.number(0);
    BigDecimal bit = operands.number(1);
    if (word == null || bit == null) {
      return null;
    } else if (!isWhole(word)) {
      throw operands.failure(operands.describe(0) + " has a fraction, so it has no bits");
    }
    return word.toBigInteger().testBit(whole(operands, bit, 0, MAX_BIT));
  }

  private static int whole(Operands operands, BigDecimal number, int min, int max)
      throws EvaluationException {
    if (!isWhole(number)
        || number.compareTo(BigDecimal.valueOf(min)) < 0
        || number.compareTo(BigDecimal.valueOf(max)) > 0) {
      throw operands.failure(
          "the second value of %s must be a whole number from %d to %d"
              .formatted(operands.token().getValue(), min, max));
    }
    return number.intValue();
  }

  private static boolean isWhole(BigDecimal number) {
    return number.setScale(0, RoundingMode.DOWN).compareTo(number) == 0;
  }

  private static void noteUnlessEqual(Operands operands, BigDecimal undone, BigDecimal original) {
    if (undone.compareTo(original) != 0) {
      operands.evaluation().noteInexact();
    }
  }

  private static void requireDivisor(Operands operands, BigDecimal divisor)
      throws EvaluationException {
    if (divisor.signum() == 0) {
      throw operands.failure("division by zero; IF(b == 0, null, a / b) gives null instead");
    }
  }
}

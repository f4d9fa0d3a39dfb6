package io.headwater.zerobus.arrow;

import static io.headwater.core.arrow.VariantTypes.DECIMAL16;
import static io.headwater.core.arrow.VariantTypes.DECIMAL4;
import static io.headwater.core.arrow.VariantTypes.DECIMAL8;
import static io.headwater.core.arrow.VariantTypes.DOUBLE;
import static io.headwater.core.arrow.VariantTypes.INT16;
import static io.headwater.core.arrow.VariantTypes.INT32;
import static io.headwater.core.arrow.VariantTypes.INT64;
import static io.headwater.core.arrow.VariantTypes.INT8;

import io.headwater.core.value.Decimals;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * Writes a JSON number as a Variant of the same value. As with Spark's {@code parse_json}, that is
 * the smallest integer or decimal that holds it, or a double if it has an exponent. But a double is
 * used only if it reads back as the same number.
 */
final class VariantNumbers {
  /** The longest number: parsing takes quadratic time, and no Variant holds more digits. */
  private static final int MAX_CHARS = 400;

  private static final int DECIMAL4_DIGITS = 9;
  private static final int DECIMAL8_DIGITS = 18;
  private static final int DECIMAL16_DIGITS = 38;

  private VariantNumbers() {}

  /** Writes a number, or returns false if no type of Variant holds it exactly. */
  static boolean write(String text, LittleEndianBuffer out) {
    if (text.length() > MAX_CHARS) {
      return false;
    }
    BigDecimal number;
    try {
      number = new BigDecimal(text);
    } catch (NumberFormatException hugeExponent) {
      return false;
    }
    boolean hasExponent = text.indexOf('e') >= 0 || text.indexOf('E') >= 0;
    return hasExponent
        ? writeDouble(number, text, out) || writeDecimal(number, out)
        : writeInteger(number, out) || writeDecimal(number, out) || writeDouble(number, text, out);
  }

  private static boolean writeInteger(BigDecimal number, LittleEndianBuffer out) {
    if (number.scale() != 0 || number.unscaledValue().bitLength() >= Long.SIZE) {
      return false;
    }
    long value = number.longValue();
    if (value == (byte) value) {
      out.add(INT8, 1).add(value, Byte.BYTES);
    } else if (value == (short) value) {
      out.add(INT16, 1).add(value, Short.BYTES);
    } else if (value == (int) value) {
      out.add(INT32, 1).add(value, Integer.BYTES);
    } else {
      out.add(INT64, 1).add(value, Long.BYTES);
    }
    return true;
  }

  private static boolean writeDecimal(BigDecimal number, LittleEndianBuffer out) {
    int scale = Math.max(0, number.scale());
    long digits = Math.max(scale, (long) number.precision() - number.scale() + scale);
    if (digits > DECIMAL16_DIGITS) {
      return false;
    }
    BigInteger unscaled = number.setScale(scale).unscaledValue();
    if (digits <= DECIMAL4_DIGITS) {
      out.add(DECIMAL4, 1).add(scale, 1).add(unscaled.longValue(), Integer.BYTES);
    } else if (digits <= DECIMAL8_DIGITS) {
      out.add(DECIMAL8, 1).add(scale, 1).add(unscaled.longValue(), Long.BYTES);
    } else {
      out.add(DECIMAL16, 1).add(scale, 1).add(unscaled.longValue(), Long.BYTES);
      out.add(unscaled.shiftRight(Long.SIZE).longValue(), Long.BYTES);
    }
    return true;
  }

  private static boolean writeDouble(BigDecimal number, String text, LittleEndianBuffer out) {
    double nearest = Double.parseDouble(text);
    if (Double.isInfinite(nearest) || !Decimals.isShownAs(nearest, number)) {
      return false;
    }
    out.add(DOUBLE, 1).add(Double.doubleToLongBits(nearest), Double.BYTES);
    return true;
  }
}

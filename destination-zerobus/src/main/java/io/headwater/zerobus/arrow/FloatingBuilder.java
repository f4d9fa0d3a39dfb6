package io.headwater.zerobus.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import io.headwater.core.json.PlainJson.Kind;

/**
 * FLOAT and DOUBLE. Each is rounded once, from the text: a FLOAT does not pass through a double.
 */
final class FloatingBuilder extends FixedWidthBuilder {
  private char[] chars = new char[0];

  FloatingBuilder(ColumnPart part, boolean nullable, int width) {
    super(part, nullable, width);
  }

  @Override
  void addScalar(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
    double value =
        kind == Kind.WHOLE_NUMBER || kind == Kind.OTHER_NUMBER
            ? number(text, start, end - start)
            : word(new String(text, start, end - start, UTF_8));
    values.add(
        width == Float.BYTES ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value),
        width);
  }

  private double number(byte[] text, int start, int length) throws NotEncodableException {
    if (chars.length < length) {
      chars = new char[length];
    }
    for (int i = 0; i < length; i++) {
      chars[i] = (char) text[start + i];
    }
    double value =
        width == Float.BYTES
            ? NumberInput.parseFloat(chars, 0, length, true)
            : NumberInput.parseDouble(chars, 0, length, true);
    if (Double.isInfinite(value) || (value == 0 && !isZero(length))) {
      throw part.outOfRange();
    }
    return value;
  }

  /** Whether every digit ahead of the exponent's letter is a zero. */
  private boolean isZero(int length) {
    for (int i = 0; i < length && chars[i] <= '9'; i++) {
      if (chars[i] > '0') {
        return false;
      }
    }
    return true;
  }

  private double word(String word) throws NotEncodableException {
    return switch (word) {
      case "NaN" -> Double.NaN;
      case "Infinity" -> Double.POSITIVE_INFINITY;
      case "-Infinity" -> Double.NEGATIVE_INFINITY;
      default -> throw part.wrongType();
    };
  }
}

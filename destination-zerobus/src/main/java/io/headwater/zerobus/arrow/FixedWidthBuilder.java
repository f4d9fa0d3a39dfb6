package io.headwater.zerobus.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import io.headwater.core.json.PlainJson.Kind;

/** Values that all have the same number of bytes. */
abstract class FixedWidthBuilder extends ColumnBuilder {
  final int width;
  final LittleEndianBuffer values = new LittleEndianBuffer();

  FixedWidthBuilder(ColumnPart part, int width) {
    super(part);
    this.width = width;
  }

  @Override
  final int slotBytes() {
    return width + 1;
  }

  @Override
  final void addFillers(int count) {
    values.repeat(0, width, count);
  }

  @Override
  final void writeValues(int slots, RecordBatchWriter writer) {
    writer.buffer(values.array(), slots * width);
  }

  /** The integer types, and dates and times, which fitting has made counts since 1970. */
  static final class IntegerBuilder extends FixedWidthBuilder {
    private static final int MAX_DIGITS = 19;

    private final long max;

    IntegerBuilder(ColumnPart part, int width) {
      super(part, width);
      max = Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * width);
    }

    @Override
    void addScalar(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
      requireType(kind == Kind.WHOLE_NUMBER);
      int sign = text[start] == '-' ? 1 : 0;
      // Any 19 digits fit in an unsigned long.
      long magnitude = 0;
      for (int i = start + sign; i < end; i++) {
        magnitude = 10 * magnitude + (text[i] - '0');
      }
      if (end - start - sign > MAX_DIGITS || Long.compareUnsigned(magnitude, max + sign) > 0) {
        throw part.outOfRange();
      }
      values.add(sign == 0 ? magnitude : -magnitude, width);
    }
  }

  /** FLOAT and DOUBLE, each rounded once from the text: a FLOAT never passes through a double. */
  static final class FloatingBuilder extends FixedWidthBuilder {
    private char[] chars = new char[0];

    FloatingBuilder(ColumnPart part, int width) {
      super(part, width);
    }

    @Override
    void addScalar(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
      double value =
          kind == Kind.WHOLE_NUMBER || kind == Kind.OTHER_NUMBER
              ? number(text, start, end - start)
              : word(new String(text, start, end - start, UTF_8));
      boolean isFloat = width == Float.BYTES;
      long bits = isFloat ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
      values.add(bits, width);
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
        default -> throw wrongType();
      };
    }
  }
}

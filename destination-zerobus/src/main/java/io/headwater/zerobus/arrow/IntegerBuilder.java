package io.headwater.zerobus.arrow;

import io.headwater.core.json.PlainJson.Kind;

/** The integer types, and dates and times, which fitting has made counts since 1970. */
final class IntegerBuilder extends FixedWidthBuilder {
  private static final int MAX_DIGITS = 19;

  private final long max;

  IntegerBuilder(ColumnPart part, boolean nullable, int width) {
    super(part, nullable, width);
    max = Long.MAX_VALUE >> (Long.SIZE - Byte.SIZE * width);
  }

  @Override
  void addScalar(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
    if (kind != Kind.WHOLE_NUMBER) {
      throw part.wrongType();
    }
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

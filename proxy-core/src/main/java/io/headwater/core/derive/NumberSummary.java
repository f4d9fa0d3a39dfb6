package io.headwater.core.derive;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** The exact figures of one number in one window. {@code lastOffset} is from the window's start. */
record NumberSummary(
    long count, BigDecimal min, BigDecimal max, BigDecimal sum, BigDecimal last, long lastOffset) {

  static NumberSummary of(BigDecimal value, long offset) {
    return new NumberSummary(1, value, value, value, value, offset);
  }

  /** Of two values with one time, the one that came later is the last. */
  NumberSummary plus(BigDecimal value, long offset) {
    boolean isLast = offset >= lastOffset;
    return new NumberSummary(
        count + 1,
        min.min(value),
        max.max(value),
        sum.add(value),
        isLast ? value : last,
        isLast ? offset : lastOffset);
  }

  /** The JSON of the values, in the order of {@link DerivedTable#STATISTICS}. */
  List<String> statistics() {
    // A mean is rarely a finite decimal, and as a double it keeps one type in a growing table.
    double mean = sum.divide(BigDecimal.valueOf(count), MathContext.DECIMAL128).doubleValue();
    return List.of(
        min.toString(), max.toString(), NumberOutput.toString(mean, true), last.toString());
  }

  byte[] encode() {
    ByteWriter out = new ByteWriter(32).varint(count);
    // One value stands for all four, which is the common case where series are many.
    (count == 1 ? List.of(last) : List.of(last, min, max, sum)).forEach(out::decimal);
    return out.varint(lastOffset).toArray();
  }

  static NumberSummary decode(byte[] stored) {
    ByteReader in = new ByteReader(stored);
    long count = in.varint();
    BigDecimal last = in.decimal();
    return count == 1
        ? of(last, in.varint())
        : new NumberSummary(count, in.decimal(), in.decimal(), in.decimal(), last, in.varint());
  }
}

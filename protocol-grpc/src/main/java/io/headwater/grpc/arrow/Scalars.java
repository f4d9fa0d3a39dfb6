package io.headwater.grpc.arrow;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;

/**
 * Writes numbers and times as JSON, for columns and variants alike. Times are ISO 8601, since the
 * unit of a bare count would have to be guessed, and a time in 1970 would be guessed wrongly.
 */
final class Scalars {
  // Each unit's count in a second.
  static final long MILLIS = 1_000;
  static final long MICROS = 1_000_000;
  static final long NANOS = 1_000_000_000;

  private static final long SECONDS_PER_DAY = 86_400;

  private Scalars() {}

  static void half(short bits, JsonBuffer out) {
    int exponent = (bits >> 10) & 0x1F;
    int fraction = bits & 0x3FF;
    double magnitude =
        switch (exponent) {
          case 0 -> Math.scalb((double) fraction, -24);
          case 0x1F -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
          default -> Math.scalb((double) (0x400 | fraction), exponent - 25);
        };
    real(bits < 0 ? -magnitude : magnitude, out);
  }

  /** Writes the fewest digits that read back as this float, so that 0.1 stays 0.1. */
  static void single(float value, JsonBuffer out) {
    if (Float.isFinite(value)) {
      out.ascii(NumberOutput.toString(value, true));
    } else {
      real(value, out);
    }
  }

  /** NaN and the infinities become the strings that a floating-point column takes for them. */
  static void real(double value, JsonBuffer out) {
    if (Double.isFinite(value)) {
      out.ascii(NumberOutput.toString(value, true));
    } else {
      out.quoted(Double.toString(value));
    }
  }

  static void decimal(ByteBuffer values, int at, int width, int scale, JsonBuffer out) {
    byte[] bigEndian = new byte[width];
    for (int i = 0; i < width; i++) {
      bigEndian[width - 1 - i] = values.get(at + i);
    }
    out.ascii(new BigDecimal(new BigInteger(bigEndian), scale).toPlainString());
  }

  static void date(long days, JsonBuffer out) {
    out.quoted(LocalDate.ofEpochDay(days).toString());
  }

  /** Arrow allows only midnights. Any other time is kept, for the table's column to judge. */
  static void dateInMillis(long millis, JsonBuffer out) {
    if (millis % (SECONDS_PER_DAY * MILLIS) == 0) {
      date(millis / (SECONDS_PER_DAY * MILLIS), out);
    } else {
      timestamp(millis, MILLIS, false, out);
    }
  }

  static void timeOfDay(long count, long perSecond, JsonBuffer out) {
    if (count < 0 || count >= SECONDS_PER_DAY * perSecond) {
      out.fault("a time of day that is out of range", "time(" + count + ")");
    } else {
      out.quoted(withSeconds(LocalTime.ofNanoOfDay(count * (NANOS / perSecond))));
    }
  }

  static void timestamp(long count, long perSecond, boolean isUtc, JsonBuffer out) {
    int nanos = (int) (Math.floorMod(count, perSecond) * (NANOS / perSecond));
    try {
      LocalDateTime time =
          LocalDateTime.ofEpochSecond(Math.floorDiv(count, perSecond), nanos, ZoneOffset.UTC);
      out.quoted(time.toLocalDate() + "T" + withSeconds(time.toLocalTime()) + (isUtc ? "Z" : ""));
    } catch (DateTimeException e) {
      out.fault("a timestamp that is out of range", "timestamp(" + count + ")");
    }
  }

  private static String withSeconds(LocalTime time) {
    return time.getSecond() == 0 && time.getNano() == 0 ? time + ":00" : time.toString();
  }
}

package io.headwater.core.format.influx;

import com.google.common.math.LongMath;
import java.util.Locale;

/** The unit of a line's time. */
public enum Precision {
  NANOSECONDS("ns", 1L),
  MICROSECONDS("us", 1_000L),
  MILLISECONDS("ms", 1_000_000L),
  SECONDS("s", 1_000_000_000L),
  MINUTES("m", 60_000_000_000L),
  HOURS("h", 3_600_000_000_000L);

  private static final long NANOS_PER_MICRO = 1000;

  private final String label;
  private final long nanos;

  Precision(String label, long nanos) {
    this.label = label;
    this.nanos = nanos;
  }

  /** Takes both versions' spellings. Throws IllegalArgumentException, with advice, on others. */
  public static Precision parse(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "ns", "n" -> NANOSECONDS;
      case "us", "u", "µs", "µ" -> MICROSECONDS;
      case "ms" -> MILLISECONDS;
      case "s" -> SECONDS;
      case "m" -> MINUTES;
      case "h" -> HOURS;
      default -> throw new IllegalArgumentException("write one of ns, us, ms, s, m, h");
    };
  }

  public String label() {
    return label;
  }

  /** Finer digits are cut off, and a count too large for a long gives the nearest long. */
  long toMicros(long count) {
    return this == NANOSECONDS
        ? Math.floorDiv(count, NANOS_PER_MICRO)
        : LongMath.saturatedMultiply(count, nanos / NANOS_PER_MICRO);
  }
}

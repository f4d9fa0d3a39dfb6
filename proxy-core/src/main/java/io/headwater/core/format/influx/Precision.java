package io.headwater.core.format.influx;

import com.google.common.math.LongMath;
import io.headwater.core.time.EpochMicros;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The unit of a line's time. */
public enum Precision {
  NANOSECONDS("ns", 1L),
  MICROSECONDS("us", 1_000L),
  MILLISECONDS("ms", 1_000_000L),
  SECONDS("s", 1_000_000_000L),
  MINUTES("m", 60_000_000_000L),
  HOURS("h", 3_600_000_000_000L);

  private static final long NANOS_PER_MICRO = 1000;
  private static final long YEAR_2000 = EpochMicros.ofMonth(2000, 1);
  private static final long YEAR_2101 = EpochMicros.ofMonth(2101, 1);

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

  /** The one precision in which a count is a time from 2000 to 2100, or null. */
  public static @Nullable Precision plausibleFor(long count) {
    for (Precision precision : values()) {
      long micros = precision.toMicros(count);
      if (micros >= YEAR_2000 && micros < YEAR_2101) {
        return precision;
      }
    }
    return null;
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

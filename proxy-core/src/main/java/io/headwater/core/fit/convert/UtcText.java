package io.headwater.core.fit.convert;

import io.headwater.core.time.EpochMicros;
import java.time.DateTimeException;
import java.time.LocalDateTime;

/** Reads the commonest spelling of a time, 2026-03-01T10:11:12.345Z, with no pattern. */
public final class UtcText {
  /** The result for text in any other spelling. The value is outside the years 1 to 9999. */
  public static final long OTHER = Long.MIN_VALUE;

  private static final String FORM = "0000-00-00T00:00:00.000000000";
  private static final int SECONDS_END = FORM.indexOf('.');
  private static final int MICROS_DIGITS = 6;

  private UtcText() {}

  /** Microseconds since 1970, or {@link #OTHER}. Finer digits are cut off. */
  public static long micros(String text) {
    int zone = text.length() - 1;
    boolean hasLength = zone == SECONDS_END || (zone > SECONDS_END + 1 && zone <= FORM.length());
    if (!hasLength || text.charAt(zone) != 'Z') {
      return OTHER;
    }
    for (int i = 0; i < zone; i++) {
      char found = text.charAt(i);
      if (FORM.charAt(i) == '0' ? found < '0' || found > '9' : found != FORM.charAt(i)) {
        return OTHER;
      }
    }
    try {
      LocalDateTime time =
          LocalDateTime.of(
              number(text, 0, 4),
              number(text, 5, 2),
              number(text, 8, 2),
              number(text, 11, 2),
              number(text, 14, 2),
              number(text, 17, 2));
      return time.getYear() < 1
          ? OTHER
          : EpochMicros.ofUtc(time) + number(text, SECONDS_END + 1, MICROS_DIGITS);
    } catch (DateTimeException noSuchTime) {
      return OTHER;
    }
  }

  /** Reads a number of fixed width. Digits past the end of the text count as zeros. */
  private static int number(String text, int start, int digits) {
    int number = 0;
    for (int i = start; i < start + digits; i++) {
      number = 10 * number + (i < text.length() - 1 ? text.charAt(i) - '0' : 0);
    }
    return number;
  }
}

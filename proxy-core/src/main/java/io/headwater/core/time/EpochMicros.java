package io.headwater.core.time;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/** Converts microseconds since 1970, the form of every time in a row, to and from java.time. */
public final class EpochMicros {
  public static final long PER_DAY = TimeUnit.DAYS.toMicros(1);

  /** Every destination takes times from {@code YEAR_1} until just before {@code YEAR_10000}. */
  public static final long YEAR_1 = ofMonth(1, 1);

  public static final long YEAR_10000 = ofMonth(10_000, 1);

  private EpochMicros() {}

  /** The start of a month, in UTC. */
  public static long ofMonth(int year, int month) {
    return LocalDate.of(year, month, 1).toEpochDay() * PER_DAY;
  }

  /** Converts a UTC time to microseconds since 1970. Finer digits are cut off. */
  public static long ofUtc(LocalDateTime time) {
    return TimeUnit.SECONDS.toMicros(time.toEpochSecond(ZoneOffset.UTC))
        + time.get(ChronoField.MICRO_OF_SECOND);
  }

  public static Instant toInstant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  public static LocalDateTime toUtc(long micros) {
    return LocalDateTime.ofInstant(toInstant(micros), ZoneOffset.UTC);
  }
}

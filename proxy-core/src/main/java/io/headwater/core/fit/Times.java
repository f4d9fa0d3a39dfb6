package io.headwater.core.fit;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads times and dates, as a route says for one field.
 *
 * @param routed false if the sender named the table, and may mean the destination's own encoding
 * @param receivedMicros settles which of a repeated hour's two instants is meant
 */
record Times(
    boolean routed,
    @Nullable TimeUnit unit,
    @Nullable DateTimeFormatter pattern,
    @Nullable ZoneId zone,
    long receivedMicros) {
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final long YEAR_2000_SECONDS = 946_684_800L;
  private static final long YEAR_2101_SECONDS = 4_133_980_800L;
  private static final long YEAR_1_SECONDS = -62_135_596_800L;
  private static final long YEAR_10000_SECONDS = 253_402_300_800L;
  private static final int MAX_DIGITS = 21;
  private static final int MAX_TEXT_CHARS = 200;
  private static final List<TimeUnit> UNITS =
      List.of(TimeUnit.SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS);

  /** A DateTimeFormatter that takes as many spellings is several times slower. */
  private static final Pattern ISO =
      Pattern.compile(
          "(\\d{4})-(\\d\\d)-(\\d\\d)(?:[Tt"
              + " ](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,6})\\d*+)?)?(?:"
              + " ?(?:([Zz]|UTC)|([+-]\\d\\d(?::?\\d\\d)?))(?:\\[[\\w/+-]++])?)?)?");

  /** Whether a whole number is surely microseconds already. */
  boolean isMicros(long number) {
    return (unit == null ? pattern == null : unit == TimeUnit.MICROSECONDS)
        && number >= YEAR_2000_SECONDS * MICROS_PER_SECOND
        && number < YEAR_2101_SECONDS * MICROS_PER_SECOND;
  }

  /** Microseconds since 1970, in UTC or else on the wall clock. Finer digits are cut off. */
  long micros(String text, boolean wallClock) throws Misfit {
    long utc = pattern == null && !wallClock ? UtcText.micros(text) : UtcText.OTHER;
    if (utc != UtcText.OTHER) {
      return utc;
    }
    TemporalAccessor time = byPattern(text);
    BigDecimal number = Numbers.parse(text);
    if (number != null && (time == null || unit != null)) {
      return fromNumber(number, text);
    }
    time = time != null ? time : byIso(text);
    LocalDateTime local = dateOf(time).atTime(timeOfDay(time));
    ZoneOffset offset = time.query(TemporalQueries.offset());
    ZoneId written = offset != null ? offset : time.query(TemporalQueries.zoneId());
    if (wallClock) {
      return written == null ? micros(local, ZoneOffset.UTC) : onWallClock(local, written);
    }
    ZoneId known = written != null ? written : zone;
    if (known == null) {
      throw Misfit.because("it has no zone, and no route sets a time_zone for it");
    }
    return inZone(local, known);
  }

  /** Days since 1970. */
  long days(String text) throws Misfit {
    TemporalAccessor time = byPattern(text);
    if (time == null && Numbers.parse(text) != null) {
      long days = Numbers.whole(text, Integer.MAX_VALUE);
      long seconds = TimeUnit.DAYS.toSeconds(days);
      if (routed && (seconds < YEAR_1_SECONDS || seconds >= YEAR_10000_SECONDS)) {
        throw Misfit.misleading("as days since 1970 it is not in the years 1 to 9999");
      }
      return days;
    }
    time = time != null ? time : byIso(text);
    if (!timeOfDay(time).equals(LocalTime.MIDNIGHT)) {
      throw Misfit.because("its time of day would be lost");
    }
    return dateOf(time).toEpochDay();
  }

  static LocalDateTime utc(long micros) {
    return LocalDateTime.ofInstant(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), ZoneOffset.UTC);
  }

  private long fromNumber(BigDecimal number, String text) throws Misfit {
    if (unit != null) {
      Long micros = within(number, unit, YEAR_1_SECONDS, YEAR_10000_SECONDS);
      if (micros == null) {
        throw Misfit.misleading("in the route's unit it is not in the years 1 to 9999");
      }
      return micros;
    }
    for (TimeUnit candidate : UNITS) {
      Long micros = within(number, candidate, YEAR_2000_SECONDS, YEAR_2101_SECONDS);
      if (micros != null) {
        return micros;
      }
    }
    if (routed) {
      throw Misfit.misleading(
          "no unit puts it in the years 2000 to 2100; if it is right, set the unit on its route");
    }
    return Numbers.whole(text, Long.MAX_VALUE);
  }

  private static @Nullable Long within(
      BigDecimal number, TimeUnit unit, long fromSeconds, long toSeconds) {
    // Rounding a number with a huge exponent would write out all its zeros.
    if (Math.abs(number.precision() - number.scale()) > MAX_DIGITS) {
      return null;
    }
    BigDecimal micros = number.multiply(BigDecimal.valueOf(unit.toNanos(1), 3));
    return micros.compareTo(BigDecimal.valueOf(fromSeconds * MICROS_PER_SECOND)) >= 0
            && micros.compareTo(BigDecimal.valueOf(toSeconds * MICROS_PER_SECOND)) < 0
        ? micros.setScale(0, RoundingMode.FLOOR).longValueExact()
        : null;
  }

  private @Nullable TemporalAccessor byPattern(String text) {
    if (pattern == null || text.length() > MAX_TEXT_CHARS) {
      return null;
    }
    try {
      TemporalAccessor time = pattern.parse(text.strip());
      // A lenient pattern turns 30 February into the month's last day.
      TemporalAccessor written = pattern.parseUnresolved(text.strip(), new ParsePosition(0));
      ChronoField day = ChronoField.DAY_OF_MONTH;
      return written.isSupported(day) && written.getLong(day) != time.getLong(day) ? null : time;
    } catch (DateTimeException otherForm) {
      return null;
    }
  }

  private TemporalAccessor byIso(String text) throws Misfit {
    Matcher iso = ISO.matcher(text.strip());
    if (!iso.matches()) {
      throw Misfit.because(
          pattern == null
              ? "it is not ISO 8601, and any other form is ambiguous unless a route names its"
                  + " pattern"
              : "it is neither ISO 8601 nor in the route's pattern");
    }
    try {
      String fraction = Objects.requireNonNullElse(iso.group(7), "");
      int nanos = Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
      LocalDateTime local =
          LocalDateTime.of(
              part(iso, 1),
              part(iso, 2),
              part(iso, 3),
              part(iso, 4),
              part(iso, 5),
              part(iso, 6),
              nanos);
      if (iso.group(8) != null) {
        return local.atOffset(ZoneOffset.UTC);
      }
      return iso.group(9) == null ? local : local.atOffset(ZoneOffset.of(iso.group(9)));
    } catch (DateTimeException e) {
      throw Misfit.because("there is no such date or time");
    }
  }

  private static int part(Matcher iso, int group) {
    String digits = iso.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  private static LocalDate dateOf(TemporalAccessor time) throws Misfit {
    LocalDate date = time.query(TemporalQueries.localDate());
    if (date == null || date.getYear() < 1 || date.getYear() > 9999) {
      throw Misfit.because("it has no date in the years 1 to 9999");
    }
    return date;
  }

  private static LocalTime timeOfDay(TemporalAccessor time) throws Misfit {
    LocalTime ofDay = time.query(TemporalQueries.localTime());
    if (ofDay == null
        && (time.isSupported(ChronoField.HOUR_OF_AMPM)
            || time.isSupported(ChronoField.MINUTE_OF_HOUR))) {
      throw Misfit.because(
          "the route's pattern does not settle the hour: it needs HH, or hh with a");
    }
    return ofDay == null ? LocalTime.MIDNIGHT : ofDay;
  }

  private long inZone(LocalDateTime local, ZoneId in) throws Misfit {
    List<ZoneOffset> offsets = in.getRules().getValidOffsets(local);
    if (offsets.isEmpty()) {
      throw Misfit.because("the clocks of " + in + " skip that time");
    }
    long first = micros(local, offsets.get(0));
    long last = micros(local, offsets.get(offsets.size() - 1));
    return Math.abs(first - receivedMicros) <= Math.abs(last - receivedMicros) ? first : last;
  }

  private long onWallClock(LocalDateTime local, ZoneId written) throws Misfit {
    long instant = inZone(local, written);
    if (zone != null) {
      return instant
          + MICROS_PER_SECOND
              * zone.getRules().getOffset(utc(instant).toInstant(ZoneOffset.UTC)).getTotalSeconds();
    }
    if (instant != micros(local, ZoneOffset.UTC)) {
      throw Misfit.because(
          "its zone would be lost, and no route sets a time_zone to convert it to");
    }
    return instant;
  }

  private static long micros(LocalDateTime local, ZoneOffset offset) {
    return local.toEpochSecond(offset) * MICROS_PER_SECOND + local.get(ChronoField.MICRO_OF_SECOND);
  }
}

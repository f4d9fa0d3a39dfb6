package io.headwater.core.fit.convert;

import static io.headwater.core.time.EpochMicros.PER_DAY;
import static io.headwater.core.time.EpochMicros.YEAR_1;
import static io.headwater.core.time.EpochMicros.YEAR_10000;

import io.headwater.core.time.EpochMicros;
import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.WrittenTime;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads a time or a date that is a count of some unit, stated or guessed. */
record EpochConverter(FieldTimeRules rules, TimeContext timeContext) {
  /** Stands for a number that gives no time in the years 1 to 9999. */
  static final long NONE = UtcText.OTHER;

  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final long YEAR_2101 = EpochMicros.ofMonth(2101, 1);
  private static final BigDecimal SERIAL_OF_1970 = BigDecimal.valueOf(25_569);

  /** Spreadsheets disagree about earlier days, since some have a 29 February 1900. */
  private static final long MARCH_1900 = EpochMicros.ofMonth(1900, 3);

  private static final int MAX_DIGITS = 21;
  private static final String IMPLAUSIBLE = "between 2000 and ten years after its receipt";

  /** The fast path for the commonest numbers. Returns microseconds, or else {@link #NONE}. */
  long plainMicros(long number) {
    for (EpochUnit unit : EpochUnit.GUESSABLE) {
      long seconds = number / (EpochUnit.SECONDS.nanos() / unit.nanos());
      if (timeContext.isPlausible(seconds)) {
        boolean sure = rules.unit() == null ? isSure(seconds, unit) : rules.unit() == unit;
        if (!sure) {
          return NONE;
        }
        return unit == EpochUnit.NANOSECONDS ? number / 1000 : number * (unit.nanos() / 1000);
      }
    }
    return NONE;
  }

  /** Whether the number is a plausible time in the route's unit, or else in a guessed unit. */
  boolean isPlausible(BigDecimal number) {
    EpochUnit unit = rules.unit();
    return unit != null
        ? isPlausible(micros(number, unit))
        : guess(number) != null || isPlausible(micros(number, EpochUnit.UNIX_DAYS));
  }

  WrittenTime time(BigDecimal number) throws Misfit {
    EpochUnit unit = rules.unit();
    // A route's unit of days is for its dates, and may leave its other times to a guess.
    if (unit != null && !(unit.countsDays() && guess(number) != null)) {
      return stated(number, unit);
    }
    unit = guess(number);
    if (unit == null) {
      String key = "time_unit (spreadsheet_days for a spreadsheet's serial)";
      throw implausible(number, "no unit puts it " + IMPLAUSIBLE, key);
    }
    long micros = micros(number, unit);
    if (!isSure(seconds(micros), unit)) {
      throw Misfit.misleading(
          "its digits are both a calendar date and a count since 1970"
              + rules.adviseKey("time_pattern or time_unit"));
    }
    return new WrittenTime(EpochMicros.toUtc(micros), ZoneOffset.UTC);
  }

  /** Reads a date. A count of seconds or finer must be midnight in UTC or the route's zone. */
  WrittenTime date(BigDecimal number) throws Misfit {
    EpochUnit unit = rules.unit();
    long asDays = micros(number, EpochUnit.UNIX_DAYS);
    if (unit != null && unit.countsDays()) {
      return time(number);
    } else if (isPlausible(asDays)) {
      return new WrittenTime(EpochMicros.toUtc(asDays), null);
    }
    if (guess(number) != null || (unit != null && micros(number, unit) % PER_DAY == 0)) {
      WrittenTime utc = time(number);
      ZoneId zone = rules.zone();
      return zone == null || utc.local().toLocalTime().equals(LocalTime.MIDNIGHT)
          ? utc
          : new WrittenTime(
              LocalDateTime.ofInstant(utc.local().toInstant(ZoneOffset.UTC), zone), zone);
    }
    String key = "time_unit to unix_days or spreadsheet_days";
    throw implausible(number, "as days since 1970 it is not " + IMPLAUSIBLE, key);
  }

  /**
   * Whether a sender to Zerobus's own API surely means microseconds. A number that another unit
   * puts in this century is read as any other sender's would be.
   */
  boolean isZerobusEncoding(BigDecimal number) {
    if (!timeContext.byZerobusApi()) {
      return false;
    }
    for (EpochUnit unit : EpochUnit.GUESSABLE) {
      long micros = micros(number, unit);
      if (micros >= TimeContext.YEAR_2000 * MICROS_PER_SECOND && micros < YEAR_2101) {
        // The gateway's own rows hold their receipt, which an unset clock puts in 1970.
        return (unit == EpochUnit.MICROSECONDS && number.scale() <= 0)
            || number.compareTo(BigDecimal.valueOf(timeContext.receivedMicros())) == 0;
      }
    }
    return true;
  }

  static boolean isDayOfTheYears1To9999(long days) {
    return days >= YEAR_1 / PER_DAY && days < YEAR_10000 / PER_DAY;
  }

  /** The only unit that gives a plausible time, or null. */
  @Nullable EpochUnit guess(BigDecimal number) {
    for (EpochUnit unit : EpochUnit.GUESSABLE) {
      if (isPlausible(micros(number, unit))) {
        return unit;
      }
    }
    return null;
  }

  private WrittenTime stated(BigDecimal number, EpochUnit unit) throws Misfit {
    long micros = micros(number, unit);
    if (rules.scope() != FieldTimeRules.Scope.GATEWAY && !isPlausible(micros)) {
      EpochUnit other = guess(number);
      if (other != null && timeContext.isRecent(seconds(micros(number, other)))) {
        String why =
            "it is far from the present in " + unit.label() + ", and near it in " + other.label();
        throw Misfit.misleading(why + rules.adviseKey("time_unit to " + other.label()));
      }
      requireNoCalendarDate(number);
    }
    if (micros == NONE) {
      int firstYear = unit == EpochUnit.SPREADSHEET_DAYS ? 1900 : 1;
      String why = "in the route's unit it is not in the years " + firstYear + " to 9999";
      throw Misfit.misleading(why + rules.adviseKey("another time_unit, or time_pattern"));
    }
    return new WrittenTime(
        EpochMicros.toUtc(micros), unit == EpochUnit.SPREADSHEET_DAYS ? null : ZoneOffset.UTC);
  }

  private Misfit implausible(BigDecimal number, String why, String unitKey) throws Misfit {
    requireNoCalendarDate(number);
    String keys = "time_pattern if its digits are a calendar date, or else " + unitKey;
    return Misfit.misleading(why + rules.adviseKey(keys));
  }

  private void requireNoCalendarDate(BigDecimal number) throws Misfit {
    String digits = NumberConverter.digits(number);
    String pattern = digits == null ? null : CalendarDigits.yearFirstPattern(digits, timeContext);
    if (pattern != null) {
      throw Misfit.misleading(
          "its digits are a calendar date, which no time_unit reads"
              + rules.adviseKey("time_pattern to " + pattern + ", with time_zone for a TIMESTAMP"));
    }
  }

  private boolean isSure(long seconds, EpochUnit unit) {
    return timeContext.isNear(seconds) || !CalendarDigits.spellADate(seconds, unit, timeContext);
  }

  private boolean isPlausible(long micros) {
    return timeContext.isPlausible(seconds(micros));
  }

  private static long seconds(long micros) {
    return Math.floorDiv(micros, MICROS_PER_SECOND);
  }

  /** Microseconds since 1970, or {@link #NONE}. Finer digits are cut off. */
  private static long micros(BigDecimal number, EpochUnit unit) {
    // Give up on a huge exponent, since rounding would write out all the number's zeros.
    if (Math.abs(number.precision() - number.scale()) > MAX_DIGITS) {
      return NONE;
    }
    boolean isSerial = unit == EpochUnit.SPREADSHEET_DAYS;
    BigDecimal micros =
        (isSerial ? number.subtract(SERIAL_OF_1970) : number)
            .multiply(BigDecimal.valueOf(unit.nanos(), 3));
    // A second is no decimal fraction of a day, so round a count of days to milliseconds.
    micros =
        unit.countsDays()
            ? micros.setScale(-3, RoundingMode.HALF_EVEN)
            : micros.setScale(0, RoundingMode.FLOOR);
    return micros.compareTo(BigDecimal.valueOf(isSerial ? MARCH_1900 : YEAR_1)) >= 0
            && micros.compareTo(BigDecimal.valueOf(YEAR_10000)) < 0
        ? micros.longValueExact()
        : NONE;
  }
}

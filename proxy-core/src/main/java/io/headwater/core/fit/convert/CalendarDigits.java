package io.headwater.core.fit.convert;

import io.headwater.core.time.EpochUnit;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tells whether a number's digits spell a calendar date, such as 20260304071509. */
final class CalendarDigits {
  private static final String YEAR_FIRST = "yyyyMMddHHmmssSSSSSS";
  private static final long NONE = Long.MIN_VALUE;
  private static final long HOUR = TimeUnit.HOURS.toSeconds(1);
  private static final long DAY = TimeUnit.DAYS.toSeconds(1);

  private CalendarDigits() {}

  /** The pattern in which the digits are a recent date, year first, or null. */
  static @Nullable String yearFirstPattern(String digits, TimeContext timeContext) {
    int length = digits.length();
    if (length < 8 || length > YEAR_FIRST.length() || (length < 14 && length % 2 == 1)) {
      return null;
    }
    long time = byYearAndMonth(Long.parseLong((digits + "00").substring(0, 10)));
    return timeContext.isRecent(time) ? YEAR_FIRST.substring(0, length) : null;
  }

  /**
   * Whether the digits of a count of seconds since 1970 also spell a date. In any unit, a number's
   * first ten digits are these. Many true times spell some date, so a date that does not begin with
   * the full year counts only if it is near the time of receipt.
   */
  static boolean spellADate(long seconds, EpochUnit unit, TimeContext timeContext) {
    long first = seconds / 100_000_000;
    long second = seconds / 1_000_000 % 100;
    long third = seconds / 10_000 % 100;
    long fourth = seconds / 100 % 100;
    long fifth = seconds % 100;
    long year = 100 * third + fourth;
    return timeContext.isPlausible(byYearAndMonth(seconds))
        || (unit == EpochUnit.MILLISECONDS && timeContext.isRecent(byYearAndDay(seconds)))
        || isNear(time(2000 + first, second, third, fourth), timeContext)
        || isNear(time(2000 + third, second, first, fourth), timeContext)
        || isNear(time(2000 + third, first, second, fourth), timeContext)
        || isNear(time(year, second, first, fifth), timeContext)
        || isNear(time(year, first, second, fifth), timeContext)
        || (unit == EpochUnit.MILLISECONDS && isNearWithoutLeadingZero(seconds / 10, timeContext));
  }

  /** Reads dMMyyyyHH and MddyyyyHH. */
  private static boolean isNearWithoutLeadingZero(long digits, TimeContext timeContext) {
    long first = digits / 100_000_000;
    long second = digits / 1_000_000 % 100;
    long year = digits / 100 % 10_000;
    return isNear(time(year, second, first, digits % 100), timeContext)
        || isNear(time(year, first, second, digits % 100), timeContext);
  }

  private static boolean isNear(long time, TimeContext timeContext) {
    return time != NONE && timeContext.isNear(time);
  }

  /** Reads yyyyMMddHH. */
  private static long byYearAndMonth(long digits) {
    return time(digits / 1_000_000, digits / 10_000 % 100, digits / 100 % 100, digits % 100);
  }

  /** Reads the first ten digits of yyyyDDDHHmmss. */
  private static long byYearAndDay(long digits) {
    long newYear = time(digits / 1_000_000, 1, 1, digits / 10 % 100);
    long day = digits / 1000 % 1000;
    return newYear == NONE || day < 1 || day > 366 ? NONE : newYear + (day - 1) * DAY;
  }

  private static long time(long year, long month, long day, long hour) {
    if (month < 1 || month > 12 || day < 1 || hour > 23) {
      return NONE;
    }
    return day > Month.of((int) month).length(Year.isLeap(year))
        ? NONE
        : LocalDate.of((int) year, (int) month, (int) day).toEpochDay() * DAY + hour * HOUR;
  }
}

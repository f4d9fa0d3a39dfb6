package io.headwater.core.fit.convert;

import io.headwater.core.fit.convert.FieldTimeRules.Scope;
import io.headwater.core.shape.FitRules;
import io.headwater.core.text.Text;
import io.headwater.core.time.EpochMicros;
import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.IsoText;
import io.headwater.core.time.RepeatedHour;
import io.headwater.core.time.TimePattern;
import io.headwater.core.time.WrittenTime;
import io.headwater.core.time.WrittenTime.Kind;
import io.headwater.core.time.ZoneNames;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one field's times and dates, and refuses those that have two readings. */
public record TimeConverter(FieldTimeRules rules, TimeContext timeContext) {
  private static final LocalTime LAST_SECOND = LocalTime.of(23, 59, 59);
  private static final String NO_SUCH_TIME = "there is no such date or time";
  private static final String FIXED_OFFSET = " to its offset, such as \"+01:00\"";

  /** Marks text that may be a date in some pattern. Other text is not a time at all. */
  private static final Pattern DATE_LIKE =
      Pattern.compile("\\d[./-]\\d\\d?[./-]\\d|\\d:\\d\\d|\\d{8}|\\d[ -][A-Za-z]{3,9}[ -]\\d\\d");

  private static final EpochConverter WHENEVER_RECEIVED =
      new EpochConverter(
          new FieldTimeRules(FitRules.PLAIN_ROUTE, Scope.ANY_FIELD, null),
          new TimeContext(0, false, false, false));

  /** The unit in which a number fits a TIMESTAMP with no {@code time_unit}, or null. */
  public static @Nullable EpochUnit guessUnit(BigDecimal number) {
    try {
      WHENEVER_RECEIVED.time(number);
      return WHENEVER_RECEIVED.guess(number);
    } catch (Misfit notATime) {
      return null;
    }
  }

  /** A faster form of {@link #micros(String, boolean)} for a whole number. */
  public long micros(long number, boolean wallClock) throws Misfit {
    boolean isPlain = rules.pattern() == null && (!wallClock || rules.zone() == null);
    long micros = isPlain ? numbers().plainMicros(number) : EpochConverter.NONE;
    return micros != EpochConverter.NONE ? micros : micros(Long.toString(number), wallClock);
  }

  /** Microseconds since 1970, in UTC unless {@code wallClock}. Finer digits are cut off. */
  public long micros(String text, boolean wallClock) throws Misfit {
    long utc = rules.pattern() == null && !wallClock ? UtcText.micros(text) : UtcText.OTHER;
    if (utc != UtcText.OTHER) {
      return utc;
    }
    BigDecimal number = NumberConverter.parse(text);
    if (number != null && numbers().isZerobusEncoding(number)) {
      return NumberConverter.whole(text, Long.MAX_VALUE);
    }
    try {
      WrittenTime time = read(text.strip(), number, false);
      return EpochMicros.ofUtc(wallClock ? onWallClock(time) : inUtc(time));
    } catch (Misfit misfit) {
      throw number == null ? misfit : misfit.asMisleading();
    }
  }

  /** Reads a date, as days since 1970. */
  public long days(String text) throws Misfit {
    BigDecimal number = NumberConverter.parse(text);
    if (number != null && timeContext.byZerobusApi()) {
      long days = NumberConverter.whole(text, Integer.MAX_VALUE);
      if (EpochConverter.isDayOfTheYears1To9999(days)) {
        return days;
      }
    }
    try {
      LocalDateTime local = read(text.strip(), number, true).local();
      if (!local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
        throw Misfit.because("its time of day would be lost");
      }
      return local.toLocalDate().toEpochDay();
    } catch (Misfit misfit) {
      // Zerobus takes digits as its own encoding, quoted or not, and would rescue nothing.
      throw number == null ? misfit : misfit.asMisleading();
    }
  }

  private EpochConverter numbers() {
    return new EpochConverter(rules, timeContext);
  }

  private WrittenTime read(String text, @Nullable BigDecimal number, boolean isDate) throws Misfit {
    WrittenTime time = number == null ? byPattern(text) : digitsByPattern(text, number);
    if (time == null && number != null) {
      requireNoLeadingZero(text, isDate);
      time = isDate ? numbers().date(number) : numbers().time(number);
    } else if (time == null) {
      time = byIso(text);
    }
    int year = time.local().getYear();
    if (time.centuryGuessed()
        && (year < 1000 || time.local().toEpochSecond(ZoneOffset.UTC) > timeContext.latest())) {
      String advice = rules.adviseKey("time_pattern with {19}yy or {20}yy for the year");
      throw needsRouteKey("its century is not clear" + advice);
    }
    if (year < 1 || year > 9999) {
      throw Misfit.because("it has no date in the years 1 to 9999");
    }
    return time;
  }

  /** Refuses to guess that digits with a leading zero are a count: 020326 is more likely a date. */
  private void requireNoLeadingZero(String text, boolean isDate) throws Misfit {
    EpochUnit unit = rules.unit();
    boolean isGuess = unit == null || unit.countsDays() != isDate;
    if (isGuess && text.length() > 1 && text.charAt(0) == '0' && text.charAt(1) != '.') {
      String advice = rules.adviseKey("time_pattern or time_unit");
      throw Misfit.misleading("with its leading zero it may be a calendar date" + advice);
    }
  }

  private @Nullable WrittenTime byPattern(String text) throws Misfit {
    TimePattern pattern = rules.pattern();
    if (pattern == null) {
      return null;
    }
    try {
      WrittenTime time = pattern.read(text);
      if (time == null || pattern.fault() == null) {
        return time;
      }
    } catch (DateTimeException e) {
      if (pattern.fault() == null) {
        throw Misfit.because("in the route's pattern " + NO_SUCH_TIME + "; check time_pattern");
      }
    }
    throw needsRouteKey("the route's time_pattern must be corrected: " + pattern.fault());
  }

  /** Reads a number by the route's pattern. Null if the number is a count of some unit. */
  private @Nullable WrittenTime digitsByPattern(String text, BigDecimal number) throws Misfit {
    if (rules.pattern() == null || (rules.unit() != null && numbers().isPlausible(number))) {
      return null;
    }
    WrittenTime time = rules.unit() == null ? byPattern(text) : byPatternIfValid(text);
    String digits = NumberConverter.digits(number);
    if (time != null || digits == null) {
      return time;
    }
    time = byPatternIfValid(digits);
    if (time != null) {
      return time;
    }
    // A date such as 040326 loses its leading zero when it is sent as a number.
    time = byPatternIfValid("0" + digits);
    if (time != null && rules.scope() == Scope.ANY_FIELD && numbers().isPlausible(number)) {
      throw Misfit.misleading(
          "it is both a count since 1970 and a date in the time_pattern"
              + rules.adviseKey("time_field to the column that the pattern is for"));
    }
    return time;
  }

  private @Nullable WrittenTime byPatternIfValid(String digits) {
    try {
      return byPattern(digits);
    } catch (Misfit noSuchDate) {
      return null;
    }
  }

  private WrittenTime byIso(String text) throws Misfit {
    try {
      WrittenTime time = IsoText.read(text);
      if (time != null) {
        return time;
      }
    } catch (DateTimeException e) {
      throw Misfit.because(NO_SUCH_TIME);
    }
    String why =
        rules.pattern() == null
            ? "it is not ISO 8601, and any other form is ambiguous"
                + rules.adviseKey("time_pattern")
            : "it is neither ISO 8601 nor in the route's pattern; check time_pattern";
    throw DATE_LIKE.matcher(text).find() ? needsRouteKey(why) : Misfit.because(why);
  }

  private LocalDateTime inUtc(WrittenTime time) throws Misfit {
    return requireTrueLeap(time, time.local().minusSeconds(offsetOf(time).getTotalSeconds()));
  }

  private LocalDateTime onWallClock(WrittenTime time) throws Misfit {
    if (time.zone() == null && time.zoneName() == null) {
      return time.kind() == Kind.LEAP_SECOND && rules.zone() != null
          ? LocalDateTime.ofInstant(inUtc(time).toInstant(ZoneOffset.UTC), rules.zone())
          : requireTrueLeap(time, time.local());
    }
    LocalDateTime utc = inUtc(time);
    ZoneId zone = rules.zone();
    if (zone != null) {
      return LocalDateTime.ofInstant(utc.toInstant(ZoneOffset.UTC), zone);
    }
    if (!utc.equals(time.local())) {
      throw needsRouteKey(
          "its zone would be lost" + rules.adviseZone(" to the zone of the column"));
    }
    return utc;
  }

  private ZoneOffset offsetOf(WrittenTime time) throws Misfit {
    LocalDateTime local = time.local();
    String name = time.zoneName();
    if (name != null) {
      ZoneOffset offset = ZoneNames.offsetOf(name, local, rules.zone());
      if (offset == null) {
        String advice = rules.adviseZone(" to the sender's region, or" + FIXED_OFFSET);
        throw needsRouteKey(Text.quote(name) + " means no one offset on that date" + advice);
      }
      return offset;
    }
    if (time.zone() == null && rules.fieldOffset() != null) {
      return rules.fieldOffset();
    }
    ZoneId zone = time.zone() != null ? time.zone() : rules.zone();
    if (zone == null) {
      throw needsRouteKey("it has no zone" + rules.adviseZone(""));
    }
    ZoneOffsetTransition change = zone.getRules().getTransition(local);
    if (change == null) {
      return zone.getRules().getOffset(local);
    } else if (time.kind() == Kind.DATE_ONLY) {
      // A bare date means the day's first instant, whether its midnight is skipped or repeated.
      return change.getOffsetBefore();
    }
    ZoneOffset offset =
        change.isGap() ? null : timeContext.offsetIn(new RepeatedHour(change), local);
    if (offset != null) {
      return offset;
    }
    // The route's fixed offset settles a time that is ambiguous in the sender's region.
    if (rules.zone() instanceof ZoneOffset stated && change.isValidOffset(stated)) {
      return stated;
    }
    String fault = change.isGap() ? " skip that time" : " show that time twice";
    throw needsRouteKey("the clocks of " + zone + fault + rules.adviseZone(FIXED_OFFSET));
  }

  /** Refuses second 60 except at the end of a day. As in java.time, it is read as second 59. */
  private static LocalDateTime requireTrueLeap(WrittenTime time, LocalDateTime utc) throws Misfit {
    if (time.kind() == Kind.LEAP_SECOND && utc.toLocalTime().isBefore(LAST_SECOND)) {
      throw Misfit.because(NO_SUCH_TIME);
    }
    return utc;
  }

  /**
   * A misfit that a route's key would mend. The record becomes a dead letter that can wait for the
   * key, since a rescue column would leave the time null for good. A sender to Zerobus's own API
   * gets Zerobus's own behaviour.
   */
  private Misfit needsRouteKey(String why) {
    return timeContext.byZerobusApi() ? Misfit.because(why) : Misfit.misleading(why);
  }
}

package io.headwater.core.time;

import io.headwater.core.time.WrittenTime.Kind;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A route's {@code time_pattern}. It is java.time's, except that a zone's name is left unread, a
 * zone in quotes counts as a zone, and {@code yy} runs from 1969 or names its century: {@code
 * {19}yy}.
 */
public final class TimePattern {
  private static final int FIRST_SHORT_YEAR = 1969;
  private static final int MAX_TEXT_CHARS = 200;

  /** A run of literal text, a year with its century, a run of one letter, or anything else. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)(?:'[^']*+'|[^A-Za-z\\[\\]{'])++|\\{(?:19|20)}yy(?!y)|p*+([A-Za-z])\\1*+|.");

  /** After a minus sign, two digits alone are more likely a literal part of the time. */
  private static final Pattern LITERAL_ZONE =
      Pattern.compile(
          "(?<![A-Za-z])(?:((?!-\\d\\d?(?![\\d:]))%s)(?!\\d)|(%s)|([A-Z]{3,4}))(?![A-Za-z])"
              .formatted(ZoneNames.NUMERIC_OFFSET, ZoneNames.UTC));

  private static final Pattern OFFSET =
      Pattern.compile(ZoneNames.NUMERIC_OFFSET + "|" + ZoneNames.UTC);

  /** A time that has one of these fields and no time of day is incomplete, not a bare date. */
  private static final List<ChronoField> CLOCK_FIELDS =
      Stream.of(ChronoField.values()).filter(ChronoField::isTimeBased).toList();

  private final String pattern;
  private final @Nullable String fault;
  private final DateTimeFormatter formatter;
  private final List<ZonePart> zoneParts = new ArrayList<>();
  private final boolean hasShortYear;
  private final boolean hasLongYear;

  /**
   * A part of the pattern that names a zone, and the formatters that stop before it and after it.
   *
   * @param literal the zone, if the pattern spells it out
   */
  private record ZonePart(
      DateTimeFormatter before, DateTimeFormatter through, @Nullable String literal) {}

  private TimePattern(String pattern) {
    List<String> tokens =
        TOKEN.matcher(plainSpaces(pattern)).results().map(MatchResult::group).toList();
    this.pattern = pattern;
    this.fault = PatternFaults.of(pattern);
    this.formatter = compile(tokens);
    this.hasShortYear = tokens.stream().anyMatch(token -> token.matches("[yu]{1,3}"));
    this.hasLongYear = tokens.stream().anyMatch(token -> token.matches("[yu]|[yu]{3,}"));
    for (int i = 0; i < tokens.size(); i++) {
      String token = tokens.get(i);
      String literal = token.matches("[A-Za-z]+") ? null : literalZone(token);
      if (literal != null || token.matches("p*[zV]+")) {
        DateTimeFormatter before = compile(tokens.subList(0, i));
        zoneParts.add(new ZonePart(before, compile(tokens.subList(0, i + 1)), literal));
      }
    }
  }

  /**
   * A stored route's pattern, which may have a {@link #fault}. Throws IllegalArgumentException if
   * java.time refuses it.
   */
  public static TimePattern of(String pattern) {
    return new TimePattern(pattern);
  }

  /** Parses a pattern. Throws IllegalArgumentException, with advice, if it has a fault. */
  public static TimePattern checked(String text) {
    TimePattern pattern;
    try {
      pattern = of(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(PatternFaults.UNREADABLE, e);
    }
    if (pattern.fault != null) {
      throw new IllegalArgumentException(pattern.fault);
    }
    return pattern;
  }

  public String text() {
    return pattern;
  }

  /** Why the times that this pattern reads cannot be trusted, or null. */
  public @Nullable String fault() {
    return fault;
  }

  /** Null if the text has another form. Throws DateTimeException if there is no such time. */
  public @Nullable WrittenTime read(String written) {
    if (written.length() > MAX_TEXT_CHARS) {
      return null;
    }
    String text = plainSpaces(written);
    ParsePosition end = new ParsePosition(0);
    TemporalAccessor fields = formatter.parseUnresolved(text, end);
    if (fields == null || end.getIndex() < text.length()) {
      return null;
    }
    boolean leaps = has(fields, ChronoField.SECOND_OF_MINUTE, 60);
    boolean rollsOver = leaps || has(fields, ChronoField.HOUR_OF_DAY, 24);
    TemporalAccessor time =
        (rollsOver ? formatter.withResolverStyle(ResolverStyle.LENIENT) : formatter).parse(text);
    LocalTime ofDay = time.query(TemporalQueries.localTime());
    if (ofDay == null && CLOCK_FIELDS.stream().anyMatch(time::isSupported)) {
      throw new DateTimeException("a part of the time of day is missing");
    }
    LocalDateTime local =
        LocalDate.from(time).atTime(Objects.requireNonNullElse(ofDay, LocalTime.MIDNIGHT));
    if (rollsOver) {
      requireRolledByOneSecond(fields, local, leaps);
    }
    Kind kind = leaps ? Kind.LEAP_SECOND : ofDay == null ? Kind.DATE_ONLY : Kind.DATE_AND_TIME;
    return withZone(text, time, leaps ? local.minusSeconds(1) : local, kind);
  }

  private WrittenTime withZone(String text, TemporalAccessor time, LocalDateTime read, Kind kind) {
    int year = read.getYear();
    boolean guessed =
        hasShortYear && !(hasLongYear && text.contains(String.format(Locale.ROOT, "%04d", year)));
    int inCentury = FIRST_SHORT_YEAR + Math.floorMod(year - FIRST_SHORT_YEAR, 100);
    LocalDateTime local = guessed && year < 100 ? read.withYear(inCentury) : read;
    ZoneId offset = time.query(TemporalQueries.offset());
    ZoneId region = time.query(TemporalQueries.zoneId());
    String name = offset == null ? zoneText(text) : null;
    ZoneId zone = name == null ? offset : zoneOf(name, region, local);
    return new WrittenTime(local, kind, zone, zone == null ? name : null, guessed);
  }

  /** The zone for a name, or null for an abbreviation. Java's region is sound for a long name. */
  private static @Nullable ZoneId zoneOf(
      String name, @Nullable ZoneId region, LocalDateTime local) {
    if (OFFSET.matcher(name).matches()) {
      return ZoneNames.parseOffset(name);
    } else if (region != null && name.contains(" ")) {
      return ZoneNames.offsetIn(region, name, local);
    }
    return region != null && name.length() > 4 && name.equalsIgnoreCase(region.getId())
        ? region
        : null;
  }

  /** The text of the last zone part that is not in a skipped optional section, or null. */
  private @Nullable String zoneText(String text) {
    String found = null;
    for (ZonePart part : zoneParts) {
      int start = endOf(part.before(), text);
      int end = endOf(part.through(), text);
      if (end > start) {
        found = part.literal() != null ? part.literal() : text.substring(start, end).strip();
      }
    }
    return found;
  }

  private static int endOf(DateTimeFormatter formatter, String text) {
    ParsePosition end = new ParsePosition(0);
    return formatter.parseUnresolved(text, end) == null ? 0 : end.getIndex();
  }

  /** Refuses 30 February and 24:30, which the lenient style for 24:00 and second 60 allows. */
  private static void requireRolledByOneSecond(
      TemporalAccessor fields, LocalDateTime local, boolean leaps) {
    LocalDateTime before = leaps ? local.minusSeconds(1) : local.minusNanos(1);
    for (ChronoField field : ChronoField.values()) {
      boolean mustAgree = field.isDateBased() || (leaps && field != ChronoField.SECOND_OF_MINUTE);
      if (mustAgree && fields.isSupported(field) && !has(fields, field, before.getLong(field))) {
        throw new DateTimeException("there is no such " + field);
      }
    }
  }

  private static boolean has(TemporalAccessor fields, ChronoField field, long value) {
    return fields.isSupported(field) && fields.getLong(field) == value;
  }

  private static @Nullable String literalZone(String token) {
    Matcher zone = LITERAL_ZONE.matcher(token.replace("'", ""));
    while (zone.find()) {
      if (zone.group(3) == null || !ZoneNames.regionsOf(zone.group(3)).isEmpty()) {
        return zone.group();
      }
    }
    return null;
  }

  private static DateTimeFormatter compile(List<String> tokens) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    for (String token : tokens) {
      switch (token) {
        case "yy", "uu" -> builder.appendValueReduced(ChronoField.YEAR, 2, 2, FIRST_SHORT_YEAR);
        case "{19}yy" -> builder.appendValueReduced(ChronoField.YEAR, 2, 2, 1900);
        case "{20}yy" -> builder.appendValueReduced(ChronoField.YEAR, 2, 2, 2000);
        default -> builder.appendPattern(token);
      }
    }
    // Resolve strictly, or 30 February would be the 28th. Strict parsing of yyyy needs an era.
    return builder
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.ENGLISH)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  /** Replaces the no-break space that browsers and newer JDKs put before AM and PM. */
  private static String plainSpaces(String text) {
    return text.replace('\u00a0', ' ').replace('\u202f', ' ');
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TimePattern that && pattern.equals(that.pattern);
  }

  @Override
  public int hashCode() {
    return pattern.hashCode();
  }
}

package io.headwater.core.time;

import io.headwater.core.time.WrittenTime.Kind;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads ISO 8601 and its near relatives. A formatter with as many spellings is much slower. */
public final class IsoText {
  private static final String FRACTION = "(?:[.,](\\d{1,6})\\d*+)?";

  /** Go writes a zone's name after the offset, and Java a region. The offset then decides. */
  private static final String ZONE =
      " ?(?:(%s)(?: (?!DST)[A-Z]{3,5})?|(%s)|([A-Z]{3,5}))?(?:\\[([\\w/+-]++)])?"
          .formatted(ZoneNames.NUMERIC_OFFSET, ZoneNames.UTC);

  private static final Pattern EXTENDED =
      Pattern.compile(
          "(\\d{4})-(\\d\\d)-(\\d\\d)(?:[Tt ](\\d\\d?):(\\d\\d)(?::(\\d\\d)%s)?%s)?"
              .formatted(FRACTION, ZONE));
  private static final Pattern BASIC =
      Pattern.compile(
          "(\\d{4})(\\d\\d)(\\d\\d)T(\\d\\d)(\\d\\d)(?:(\\d\\d)%s)?%s".formatted(FRACTION, ZONE));

  private static final Pattern STRICT =
      Pattern.compile(
          "(?!0000)\\d{4}-\\d\\d-\\d\\d(?:[T ](?:[01]\\d|2[0-3]):\\d\\d(?::[0-5]\\d(?:\\.\\d+)?)?"
              + "(?:Z|[+-](?:0\\d|1[0-4])(?::?[0-5]\\d)?)?)?");
  private static final Pattern DATE_AND_TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d[T ].{6,30}");

  private static final int HOUR = 4;
  private static final int MINUTE = 5;
  private static final int SECOND = 6;
  private static final int MICROS = 7;
  private static final int OFFSET = 8;
  private static final int UTC = 9;
  private static final int NAME = 10;
  private static final int REGION = 11;

  private IsoText() {}

  /** Null if the text is not ISO 8601. Throws DateTimeException for no such time or zone. */
  public static @Nullable WrittenTime read(String text) {
    Matcher iso = EXTENDED.matcher(text);
    if (!iso.matches() && !iso.usePattern(BASIC).matches()) {
      return null;
    }
    LocalDate date = LocalDate.of(part(iso, 1), part(iso, 2), part(iso, 3));
    if (iso.group(HOUR) == null) {
      return new WrittenTime(date.atStartOfDay(), Kind.DATE_ONLY, null, null, false);
    }
    String fraction = Objects.requireNonNullElse(iso.group(MICROS), "");
    int nanos = Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
    int hour = part(iso, HOUR);
    int minute = part(iso, MINUTE);
    int second = part(iso, SECOND);
    LocalDateTime local =
        hour == 24 && minute == 0 && second == 0 && nanos == 0
            ? date.plusDays(1).atStartOfDay()
            : date.atTime(hour, minute, second == 60 ? 59 : second, nanos);
    ZoneId zone = zone(iso);
    return new WrittenTime(
        local, second == 60 ? Kind.LEAP_SECOND : Kind.DATE_AND_TIME, zone, iso.group(NAME), false);
  }

  /** Reads only the usual spellings, which show that a column holds times. Null for others. */
  public static @Nullable WrittenTime readStrictly(String text) {
    try {
      return STRICT.matcher(text).matches() ? read(text) : null;
    } catch (DateTimeException noSuchTime) {
      return null;
    }
  }

  /** Microseconds since 1970; null unless the text has an offset, and no digit would be lost. */
  public static @Nullable Long exactMicros(String text) {
    if (!DATE_AND_TIME.matcher(text).matches()) {
      return null;
    }
    try {
      Instant time = OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
      return time.equals(time.truncatedTo(ChronoUnit.MICROS))
          ? EpochMicros.ofUtc(LocalDateTime.ofInstant(time, ZoneOffset.UTC))
          : null;
    } catch (DateTimeException noOffsetOrNoTime) {
      return null;
    }
  }

  private static @Nullable ZoneId zone(Matcher iso) {
    String offset = iso.group(OFFSET) != null ? iso.group(OFFSET) : iso.group(UTC);
    if (offset != null) {
      return ZoneNames.parseOffset(offset);
    }
    String region = iso.group(REGION);
    return region == null || iso.group(NAME) != null ? null : ZoneId.of(region);
  }

  private static int part(Matcher iso, int group) {
    String digits = iso.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}

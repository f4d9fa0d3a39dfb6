package io.headwater.core.time;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads offsets, and names such as {@code CEST}. Java's parser maps a name to one region of its own
 * choice, and then ignores whether the name was the summer's or the winter's.
 */
public final class ZoneNames {
  /** An offset in digits. Three digits do not match, since +120 may be minutes. */
  static final String NUMERIC_OFFSET = "(?:UTC|GMT)?[+\\-\u2212](?:\\d{4}|\\d\\d?(?::\\d\\d){0,2})";

  static final String UTC = "(?i:Z|UTC?|GMT)";

  private static final List<DateTimeFormatter> NAMES =
      Stream.of("z", "zzzz").map(z -> DateTimeFormatter.ofPattern(z, Locale.ENGLISH)).toList();

  private static final Pattern IN_COLUMN_NAME =
      Pattern.compile(
          "(?i)(?:.*(?:date|time).*[ _(\\[,])?((?:UTC|GMT)(?:" + NUMERIC_OFFSET + ")?)[)\\]]?");

  private ZoneNames() {}

  /** The offset that ends the name of a column of times, as in "Date Time, GMT-05:00", or null. */
  public static @Nullable ZoneOffset offsetInColumnName(String name) {
    Matcher offset = IN_COLUMN_NAME.matcher(name);
    try {
      return name.length() < 100 && offset.matches() ? parseOffset(offset.group(1)) : null;
    } catch (DateTimeException outOfRange) {
      return null;
    }
  }

  /**
   * The offset that a name means at a local time, or null if it has two readings. A winter's name
   * in summer has two, since many people use it all year.
   *
   * @param stated the zone that the operator says the sender is in
   */
  public static @Nullable ZoneOffset offsetOf(
      String name, LocalDateTime local, @Nullable ZoneId stated) {
    List<ZoneId> regions =
        regionsOf(name.toUpperCase(Locale.ROOT)).stream().map(ZoneId::of).toList();
    ZoneOffset offset = stated == null ? null : offsetIn(stated, name, local);
    if (offset == null && regions.size() == 1) {
      offset = offsetIn(regions.get(0), name, local);
    }
    return offset != null || stated == null ? offset : constantOffset(stated, regions, local);
  }

  /** The offset at which a region calls a local time by this name, or null. */
  static @Nullable ZoneOffset offsetIn(ZoneId region, String name, LocalDateTime local) {
    List<ZoneOffset> named =
        region.getRules().getValidOffsets(local).stream()
            .filter(offset -> isCalled(ZonedDateTime.ofStrict(local, offset, region), name))
            .toList();
    return named.size() == 1 ? named.get(0) : null;
  }

  /** Reads {@link #UTC} or {@link #NUMERIC_OFFSET}. Throws DateTimeException if out of range. */
  static ZoneOffset parseOffset(String text) {
    int sign = 0;
    while (sign < text.length() && Character.isLetter(text.charAt(sign))) {
      sign++;
    }
    if (sign == text.length()) {
      return ZoneOffset.UTC;
    }
    String digits = text.substring(sign + 1);
    return ZoneOffset.of(
        (text.charAt(sign) == '+' ? "+" : "-") + (digits.indexOf(':') == 1 ? "0" : "") + digits);
  }

  private static boolean isCalled(ZonedDateTime time, String name) {
    return NAMES.stream().anyMatch(names -> names.format(time).equalsIgnoreCase(name));
  }

  /** The stated zone's offset, if it is constant and not UTC, and the name can mean it. */
  private static @Nullable ZoneOffset constantOffset(
      ZoneId stated, List<ZoneId> regions, LocalDateTime local) {
    ZoneOffset offset = stated.getRules().getOffset(local);
    Instant instant = local.toInstant(offset);
    if (regions.contains(stated)) {
      return stated.getRules().nextTransition(instant) == null ? offset : null;
    }
    if (!stated.getRules().isFixedOffset() || offset.equals(ZoneOffset.UTC)) {
      return null;
    }
    for (ZoneId region : regions) {
      ZoneRules rules = region.getRules();
      if (offset.equals(rules.getOffset(instant))
          || offset.equals(rules.getStandardOffset(instant))) {
        return offset;
      }
    }
    return null;
  }

  /** The regions that an abbreviation can mean. Other names need a stated zone of that name. */
  static List<String> regionsOf(String name) {
    return switch (name) {
      case "WET", "WEST" -> List.of("Europe/Lisbon");
      case "CET", "CEST" -> List.of("Europe/Berlin");
      case "EET", "EEST" -> List.of("Europe/Athens");
      case "MSK" -> List.of("Europe/Moscow");
      case "SAST" -> List.of("Africa/Johannesburg");
      case "HKT" -> List.of("Asia/Hong_Kong");
      case "SGT" -> List.of("Asia/Singapore");
      case "JST" -> List.of("Asia/Tokyo");
      case "KST" -> List.of("Asia/Seoul");
      case "AWST" -> List.of("Australia/Perth");
      case "ACST", "ACDT" -> List.of("Australia/Adelaide");
      case "AEST", "AEDT" -> List.of("Australia/Sydney");
      case "NZST", "NZDT" -> List.of("Pacific/Auckland");
      case "HST" -> List.of("Pacific/Honolulu");
      case "AKST", "AKDT" -> List.of("America/Anchorage");
      case "PDT" -> List.of("America/Los_Angeles");
      case "MST", "MDT" -> List.of("America/Denver");
      case "EST", "EDT" -> List.of("America/New_York");
      case "AST" -> List.of("America/Halifax", "Asia/Riyadh");
      case "BST" -> List.of("Europe/London", "Asia/Dhaka");
      case "CDT" -> List.of("America/Chicago", "America/Havana");
      case "CST" -> List.of("America/Chicago", "America/Havana", "Asia/Shanghai");
      case "IST" -> List.of("Europe/Dublin", "Asia/Jerusalem", "Asia/Kolkata");
      case "PST" -> List.of("America/Los_Angeles", "Asia/Manila");
      default -> List.of();
    };
  }
}

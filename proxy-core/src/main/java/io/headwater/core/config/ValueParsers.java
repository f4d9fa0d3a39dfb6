package io.headwater.core.config;

import static com.google.common.base.Preconditions.checkArgument;

import io.headwater.core.auth.TableGrant;
import io.headwater.core.model.Address;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsers for config values. Each throws IllegalArgumentException with advice. */
public final class ValueParsers {
  private static final Pattern SIZE =
      Pattern.compile("(?i)(\\d{1,13}(?:\\.\\d{1,6})?)\\h*(?:b|([kmgt])(?:i?b)?)");
  private static final Pattern DURATION =
      Pattern.compile("(?i)(\\d{1,9}(?:\\.\\d{1,6})?)\\h*(ms|s|m|min|h|d)");
  private static final Pattern INTEGER = Pattern.compile("\\d{1,9}");
  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+)):(\\d{1,5})");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Duration LONGEST = Duration.ofHours(24);

  private ValueParsers() {}

  public static Function<String, Long> size(long min, long max) {
    String range = "it must be from " + Sizes.format(min) + " to " + Sizes.format(max);
    return text -> {
      Matcher size = match(SIZE, text, "write a size with its unit, such as 64MB or 5GB");
      int power =
          size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT));
      double bytes = Double.parseDouble(size.group(1)) * Math.pow(Sizes.KB, power);
      checkArgument(bytes >= min && bytes <= max, range);
      return (long) bytes;
    };
  }

  public static Function<String, Integer> intSize(int min, int max) {
    return size(min, max).andThen(Long::intValue);
  }

  public static Function<String, Duration> duration(long minMillis) {
    return duration(minMillis, LONGEST);
  }

  /** A parser of durations. {@code longest} must be whole days, hours or seconds. */
  public static Function<String, Duration> duration(long minMillis, Duration longest) {
    String shortMax = longest.toHours() > 0 ? longest.toHours() + "h" : longest.toSeconds() + "s";
    String max = longest.toDays() > 1 ? longest.toDays() + "d" : shortMax;
    String range = "it must be from " + minMillis + "ms to " + max;
    return text -> {
      Matcher time =
          match(DURATION, text, "write a duration with its unit, such as 250ms, 30s, 5m or 7d");
      long unit = Objects.requireNonNull(MILLIS.get(time.group(2).toLowerCase(Locale.ROOT)));
      long millis = new BigDecimal(time.group(1)).multiply(BigDecimal.valueOf(unit)).longValue();
      checkArgument(millis >= minMillis && millis <= longest.toMillis(), range);
      return Duration.ofMillis(millis);
    };
  }

  public static Function<String, Integer> integer(int min, int max) {
    return text -> {
      String right = "write a whole number from " + min + " to " + max;
      int number = Integer.parseInt(match(INTEGER, text, right).group());
      checkArgument(number >= min && number <= max, right);
      return number;
    };
  }

  public static boolean isBool(String text) {
    return text.matches("(?i)true|yes|on|false|no|off");
  }

  public static boolean bool(String text) {
    checkArgument(isBool(text), "write true or false");
    return text.matches("(?i)true|yes|on");
  }

  public static <E extends Enum<E>> Function<String, E> oneOf(Class<E> type) {
    return oneOf(List.of(type.getEnumConstants()), one -> one.name().toLowerCase(Locale.ROOT));
  }

  /** Reads the name of one of the choices, in any case. */
  public static <T> Function<String, T> oneOf(List<T> choices, Function<T, String> nameOf) {
    return text -> {
      for (T choice : choices) {
        if (nameOf.apply(choice).equalsIgnoreCase(text)) {
          return choice;
        }
      }
      throw new IllegalArgumentException(
          "write one of " + String.join(", ", choices.stream().map(nameOf).toList()));
    };
  }

  public static Address address(String text) {
    String right = "write a host and a port, such as \"127.0.0.1:1883\" or \"[::1]:1883\"";
    Matcher address = match(ADDRESS, text, right);
    int port = Integer.parseInt(address.group(3));
    checkArgument(port <= 65_535, "a port is at most 65535");
    return new Address(address.group(1) != null ? address.group(1) : address.group(2), port);
  }

  public static TableName table(String text) {
    TableName table = TableName.parse(text);
    if (table == null) {
      throw new IllegalArgumentException("write " + TableName.FORM);
    }
    return table;
  }

  public static String decimalMark(String text) {
    checkArgument(text.equals(".") || text.equals(","), "write \".\" or \",\"");
    return text;
  }

  public static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException unknown) {
      throw new IllegalArgumentException(
          "write a charset's name, such as windows-1252, iso-8859-1 or utf-16le", unknown);
    }
  }

  public static ZoneId zone(String text) {
    try {
      Set<String> known = ZoneId.getAvailableZoneIds();
      return ZoneId.of(known.stream().filter(text::equalsIgnoreCase).findAny().orElse(text));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException("write a zone such as Europe/Berlin, UTC or +01:00", e);
    }
  }

  public static String tablePattern(String text) {
    TableGrant.requirePattern(text);
    return text;
  }

  private static Matcher match(Pattern pattern, String text, String right) {
    Matcher matcher = pattern.matcher(text);
    checkArgument(matcher.matches(), right);
    return matcher;
  }
}

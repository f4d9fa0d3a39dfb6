package io.headwater.core.route;

import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How a route's times are written. Each part is null if the route does not say. */
public record TimeRules(
    @Nullable String field,
    @Nullable TimeUnit unit,
    @Nullable String pattern,
    @Nullable ZoneId zone) {
  public static final TimeRules NONE = new TimeRules(null, null, null, null);

  /** Other languages' patterns, which here would mean the week's year and the year's day. */
  private static final Pattern LIKELY_MISTAKE = Pattern.compile("%|Y|(?<!D)DD(?!D)");

  private static final String EXAMPLE = "as in \"dd/MM/yyyy HH:mm:ss\"";

  /** Throws IllegalArgumentException, with a message for the operator, if it is no pattern. */
  public static DateTimeFormatter formatter(String pattern) {
    String letters = pattern.replaceAll("'[^']*'", "");
    boolean lacksHalfOfDay = letters.contains("h") && !letters.contains("a");
    if (LIKELY_MISTAKE.matcher(letters).find() || lacksHalfOfDay) {
      throw new IllegalArgumentException(
          "write yyyy for the year, MM the month, dd the day and HH the hour, " + EXAMPLE);
    }
    try {
      // Strict, or 30 February would be read as the 28th. That needs an era beside yyyy.
      return new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern(pattern)
          .parseDefaulting(ChronoField.ERA, 1)
          .toFormatter(Locale.ENGLISH)
          .withResolverStyle(ResolverStyle.STRICT);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "write a java.time pattern, " + EXAMPLE + ", with other letters in single quotes", e);
    }
  }
}

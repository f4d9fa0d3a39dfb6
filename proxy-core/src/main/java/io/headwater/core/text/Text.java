package io.headwater.core.text;

import java.time.Duration;
import java.util.regex.Pattern;

/** Makes a sender's text safe for a log line, a terminal or an error message. */
public final class Text {
  private static final int MAX_QUOTED_CHARS = 200;
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202a-\\u202e\\u2066-\\u2069]");

  /** A quotation may hold any character or be cut short, so only the last ' can end it. */
  private static final Pattern QUOTES =
      Pattern.compile("(?s)(?<!\\w)'(.*'(?!\\w)( \\(code [^)]*\\))?|.*)");

  private Text() {}

  /** The reason, with {@code '...'} in place of the text that it quotes. */
  public static String withoutQuotes(String reason) {
    return QUOTES.matcher(reason).replaceAll("'...'");
  }

  /** The text in quotes, on one line, cut short if it is long. */
  public static String quote(String text) {
    return "'" + printable(shorten(text, MAX_QUOTED_CHARS)) + "'";
  }

  /** The text with line breaks and other control characters written as escapes. */
  public static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(found -> String.format("\\\\u%04x", (int) found.group().charAt(0)));
  }

  /** At most the first {@code maxChars} of the text, with a mark if more followed. */
  public static String shorten(String text, int maxChars) {
    if (text.length() <= maxChars) {
      return text;
    }
    boolean splitsPair = Character.isLowSurrogate(text.charAt(maxChars));
    return text.substring(0, splitsPair ? maxChars - 1 : maxChars) + "...";
  }

  /** The text with a full stop, unless it is empty or has one. */
  public static String sentence(String text) {
    return text.isEmpty() || text.endsWith(".") ? text : text + ".";
  }

  /** A count with its noun, such as {@code 1 record} or {@code 2 records}. */
  public static String plural(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** A length of time, rounded for people to read. */
  public static String span(Duration span) {
    if (span.toMinutes() < 2) {
      return span.toSeconds() + " s";
    }
    if (span.toHours() < 3) {
      return span.plusSeconds(30).toMinutes() + " min";
    }
    return span.toDays() < 3 ? span.plusMinutes(30).toHours() + " h" : span.toDays() + " days";
  }
}

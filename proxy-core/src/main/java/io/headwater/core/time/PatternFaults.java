package io.headwater.core.time;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the patterns that java.time accepts, but that would give no time or a wrong one. */
final class PatternFaults {
  private static final String EXAMPLE = "as in \"dd/MM/yyyy HH:mm:ss\"";
  static final String UNREADABLE =
      "write a java.time pattern, " + EXAMPLE + ", with other letters in single quotes";

  private static final String LETTERS =
      "write yyyy for the year, MM the month, dd the day and HH the hour, " + EXAMPLE;

  /** Matches a numeric field's letter that stands alone, and so takes any number of digits. */
  private static final String ANY_WIDTH =
      Stream.of("y", "u", "M", "d", "H", "h", "K", "k", "m", "s")
          .map(letter -> "(?<!x)x(?!x)".replace("x", letter))
          .collect(Collectors.joining("|", "(?:", ")"));

  /** A pattern has the fault if it has {@code found} and lacks {@code needed}. */
  private record Rule(Pattern found, Pattern needed, String advice) {
    Rule(String found, String needed, String advice) {
      this(Pattern.compile(found), Pattern.compile(needed), advice);
    }

    Rule(String found, String advice) {
      this(found, "(?!)", advice);
    }
  }

  private static final List<Rule> RULES =
      List.of(
          // Other languages' patterns. In java.time, Y is the week's year and DD the year's day.
          new Rule("%|Y|(?<!D)DD(?!D)", LETTERS),
          new Rule("[hK]", "[aB]", LETTERS + "; a 12-hour clock needs hh and a"),
          new Rule("", "[yug]", "it has no year, and none is guessed: " + LETTERS),
          new Rule("", "[MLDg]", "it has no month: " + LETTERS),
          new Rule("", "[dDg]", "it has no day: " + LETTERS),
          new Rule("[ML]", "d", "D is the day of the year: " + LETTERS),
          new Rule("[HhKk][:.]?M", "m", "MM is the month: write mm for the minute, " + EXAMPLE),
          new Rule("[maB]", "[HhKk]", "it has no hour: " + LETTERS),
          new Rule("s", "m", "it has seconds and no minutes: write them " + EXAMPLE),
          new Rule("[Sn]", "s", "S is a fraction: write ss for the seconds, " + EXAMPLE),
          new Rule("n", "n{9}", "n would read .5 as 5 nanoseconds: write SSS for a fraction"),
          new Rule("v", "write z for a zone's name, VV for a region, or XXX for an offset"),
          new Rule(
              ANY_WIDTH + "[yuMdHhKkms]*?" + ANY_WIDTH,
              "digits with nothing between them need fixed widths, as in \"yyyyMMddHHmmss\""));

  private PatternFaults() {}

  /** Advice on the pattern's first fault, or null if the pattern is sound. */
  static @Nullable String of(String pattern) {
    String letters = pattern.replaceAll("'[^']*'", " ");
    for (Rule rule : RULES) {
      if (rule.found().matcher(letters).find() && !rule.needed().matcher(letters).find()) {
        return rule.advice();
      }
    }
    return null;
  }
}

package io.headwater.core.format.csv;

import io.headwater.core.value.CellValue;
import io.headwater.core.value.FailedReading;
import java.util.regex.Pattern;

/** The words that mark a line of CSV as units, a total, a note or a header. */
final class CsvVocabulary {
  private static final int MAX_CHARS = 40;

  private static final Pattern STATE =
      Pattern.compile("(?i)on|off|open|closed|ok|yes|no|stopped|idle|offline");

  private static final Pattern USUAL_NAME =
      Pattern.compile("(?i)(device|sensor|station|meter)?[ _]?(id|name)?|tag|channel");

  private static final Pattern UNIT =
      Pattern.compile(
          "[(\\[].*[)\\]]|.*[%°º‰µμΩ²³^].*|\\p{L}*\\d?(/\\p{L}+\\d?)+"
              + "|[mkMGcdhnu]?(m[23]?|g|s|V|A|W|Wh|VA|VAr|var|Ah|Hz|Pa|bar|[lL]|J|N|Nm|S|B|mol)|[CFKh]|(?i:deg(rees?)?["
              + " _]?[cfk]?|celsius|fahrenheit|kelvin|percent|pct|rh|pp[mbt]|psi[ag]?"
              + "|rpm|lux|lx|db[am]?|volts?|amps?|watts?|[km]wh|ohms?|m?secs?|seconds?|min|minutes?|hours?"
              + "|ft|in|inhg|mmhg|mph|kph|knots?|lbs?|gpm|cfs|ntu|psu|met(er|re)s?|units?|unitless|utc|iso"
              + " ?8601|(yy|dd|mm|hh)[-ymdhs:/."
              + " t]+|string|text|float|double|int(eger)?|bool(ean)?|ts|rn|smp|avg|tot|max|std)");

  /** Units that begin as a number does. Any other such cell, as 45% is, is a reading. */
  private static final Pattern NUMERIC_UNIT = Pattern.compile("1/\\p{L}+\\d?|10\\^.*");

  private static final Pattern TOTAL =
      Pattern.compile(
          "(?i)((grand|sub)[ -]?)?(total[es]?|totaal|sum(me|ma)?|som(me)?|gesamt(summe)?) ?:?");

  private static final Pattern STATISTIC =
      Pattern.compile(
          "(?i)(average|avg|mean|median|mittelwert|m(in|ax)(imum)?|count|rows|std(dev)?)\\.?:?");

  /** A number after a separator or a line break, or one with a fraction that is no version. */
  private static final Pattern READING =
      Pattern.compile("(?i)[;|\t=\r\n] ?[+-]?\\d|(?<![\\w.:]|version )\\d++[.,]\\d++(?!\\.\\d)");

  private CsvVocabulary() {}

  /** Whether a note has a reading in it, as a line with the wrong separator has. */
  static boolean hasReading(String note) {
    return READING.matcher(note).find();
  }

  /** Whether it is empty, or dashes that rule a header off or stand for no unit. */
  static boolean isRule(String cell) {
    return cell.chars().allMatch(character -> "-=: ".indexOf(character) >= 0);
  }

  /** Whether it is a device's state, such as ON, and so more likely a reading than a name. */
  static boolean isState(String cell) {
    return matches(STATE, cell);
  }

  /** Whether it is a usual name for a first column of text, such as "device" or "id". */
  static boolean isUsualName(String cell) {
    return !cell.isBlank() && matches(USUAL_NAME, cell);
  }

  static boolean isUnit(String cell) {
    return matches(isValue(cell) ? NUMERIC_UNIT : UNIT, cell)
        && !FailedReading.TEXT_CELL.matches(cell);
  }

  static boolean isTotal(String cell) {
    return matches(TOTAL, cell);
  }

  static boolean isStatistic(String cell) {
    return matches(STATISTIC, cell);
  }

  /** Whether it is a number, a time, a boolean or a null, which no name, unit or label is. */
  static boolean isValue(String cell) {
    if (cell.isBlank()) {
      return false;
    }
    return CellValue.beginsAsNumber(cell.strip())
        || CellValue.of(cell).kind() != CellValue.Kind.WORD;
  }

  private static boolean matches(Pattern words, String cell) {
    return cell.length() <= MAX_CHARS && words.matcher(cell.strip()).matches();
  }
}

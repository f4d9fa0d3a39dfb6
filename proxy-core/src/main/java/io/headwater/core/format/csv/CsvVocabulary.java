package io.headwater.core.format.csv;

import io.headwater.core.value.CellValue;
import io.headwater.core.value.FailedReading;
import java.util.regex.Pattern;

/** The words that mark a line of CSV as units, a total, a note or a header. */
enum CsvVocabulary {
  /** A device's state, which is more likely a reading than a name. */
  STATE("(?i)on|off|open|closed|ok|yes|no|stopped|idle|offline"),
  /** A usual name for a first column of text. */
  USUAL_NAME("(?i)(device|sensor|station|meter)?[ _]?(id|name)?|tag|channel"),
  UNIT(
      "[(\\[].*[)\\]]|.*[%°º‰µμΩ²³^].*|\\p{L}*\\d?(/\\p{L}+\\d?)+"
          + "|[mkMGcdhnu]?(m[23]?|g|s|V|A|W|Wh|VA|VAr|var|Ah|Hz|Pa|bar|[lL]|J|N|Nm|S|B|mol)|[CFKh]|(?i:deg(rees?)?["
          + " _]?[cfk]?|celsius|fahrenheit|kelvin|percent|pct|rh|pp[mbt]|psi[ag]?"
          + "|rpm|lux|lx|db[am]?|volts?|amps?|watts?|[km]wh|ohms?|m?secs?|seconds?|min|minutes?|hours?"
          + "|ft|in|inhg|mmhg|mph|kph|knots?|lbs?|gpm|cfs|ntu|psu|met(er|re)s?|units?|unitless|utc|iso"
          + " ?8601|(yy|dd|mm|hh)[-ymdhs:/."
          + " t]+|string|text|float|double|int(eger)?|bool(ean)?|ts|rn|smp|avg|tot|max|std)"),
  /** Units that begin like a number. Any other such cell, for example 45%, is a reading. */
  NUMERIC_UNIT("1/\\p{L}+\\d?|10\\^.*"),
  TOTAL("(?i)((grand|sub)[ -]?)?(total[es]?|totaal|sum(me|ma)?|som(me)?|gesamt(summe)?) ?:?"),
  STATISTIC("(?i)(average|avg|mean|median|mittelwert|m(in|ax)(imum)?|count|rows|std(dev)?)\\.?:?");

  private static final int MAX_CHARS = 40;

  /** A number after a separator or a line break, or one with a fraction that is no version. */
  private static final Pattern READING =
      Pattern.compile("(?i)[;|\t=\r\n] ?[+-]?\\d|(?<![\\w.:]|version )\\d++[.,]\\d++(?!\\.\\d)");

  private final Pattern words;

  CsvVocabulary(String regex) {
    this.words = Pattern.compile(regex);
  }

  boolean matches(String cell) {
    return cell.length() <= MAX_CHARS && !cell.isBlank() && words.matcher(cell.strip()).matches();
  }

  /** Whether a supposed note holds a reading, as a row with the wrong separator does. */
  static boolean hasReading(String note) {
    return READING.matcher(note).find();
  }

  /** Whether the cell is empty, or is dashes that underline a header or stand for no unit. */
  static boolean isRule(String cell) {
    return cell.chars().allMatch(character -> "-=: ".indexOf(character) >= 0);
  }

  static boolean isUnit(String cell) {
    return (isValue(cell) ? NUMERIC_UNIT : UNIT).matches(cell)
        && !FailedReading.TEXT_CELL.matches(cell);
  }

  /** Whether the cell is a number, time, boolean or null, and so no name, unit or label. */
  static boolean isValue(String cell) {
    return !cell.isBlank()
        && (CellValue.beginsAsNumber(cell.strip())
            || CellValue.of(cell).kind() != CellValue.Kind.WORD);
  }
}

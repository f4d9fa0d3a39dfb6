package io.headwater.core.format.csv;

import io.headwater.core.value.CellValue;
import io.headwater.core.value.FailedReading;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A tally of one column's cells, from which the decoder judges whether the column is text or
 * numbers, and whether a line is its total.
 */
final class CsvColumn {
  private static final Pattern VERSION = Pattern.compile("[vV]\\d+\\.\\d.*|\\d+\\.\\d+\\.\\d.*");

  private static final Pattern TIME = Pattern.compile("\\d{1,4}(:\\d\\d|[-./]\\d\\d?[-./]\\d\\d)");

  private static final Pattern HEX = Pattern.compile("\\p{XDigit}++");

  /** The share by which a total may differ from the sum of rows that were rounded. */
  private static final double ROUNDING = 1e-3;

  private final String name;
  private final boolean isNamedAsVersion;

  /** Cells that begin as a number, a date or a time does. */
  private int values;

  /** Those among the values that begin as a date or a time does. */
  private int times;

  /** Words that do not begin as a number does, failed readings aside. */
  private int labels;

  /** Numbers and booleans. */
  private int typed;

  /** Cells that are text in any column, failed readings aside. */
  private int words;

  /** Numbers and nulls in quotes that they do not need. */
  private int quotedValues;

  /** Words such as NaN. */
  private int nullWords;

  /** Whether a cell is a code or a version, such as 007 or 1.2.3. */
  private boolean hasIdentifier;

  /** Whether a number such as "1.10" is in quotes, as if to keep its zero. */
  private boolean hasQuotedTrailingZero;

  /** With a word such as AB12 in the column, a number such as 12E3 is a hex id too. */
  private boolean hasHexWord;

  private boolean hasBareExponent;

  /** Numbers that can be read only with a decimal point; and below, only with a comma. */
  private int onlyWithPoint;

  private int onlyWithComma;

  /** The column's sum under each decimal mark. It only finds totals, and reaches no row. */
  private double sumWithPoint;

  private double sumWithComma;

  /** How many numbers in the sum are not zero. */
  private int summedNumbers;

  /** Which cells a file quotes. Quotes mark a number as text only if other cells lack them. */
  enum Quotes {
    SOME_CELLS,
    ALL_BUT_HEADER,
    ALL
  }

  CsvColumn(String name) {
    this.name = name;
    this.isNamedAsVersion = CellValue.isVersionName(name);
  }

  String name() {
    return name;
  }

  void add(String cell, boolean isQuoted) {
    CellValue value = CellValue.of(cell);
    switch (value.kind()) {
      case EMPTY -> {}
      case NULL -> {
        // Loggers quote NAN as a matter of course, but null only to say that it is text.
        boolean isQuotedNull = isQuoted && cell.equals("null");
        typed += isQuotedNull ? 1 : 0;
        quotedValues += isQuotedNull ? 1 : 0;
        nullWords++;
      }
      case BOOLEAN -> typed++;
      case NUMBER -> addNumber(cell, value, isQuoted);
      case CODE -> {
        values++;
        hasIdentifier = true;
      }
      case WORD -> addWord(cell);
    }
  }

  /** Whether its cells so far are all numbers and times, so that a word in it cannot be data. */
  boolean holdsOnlyValues() {
    return values > 0 && labels == 0;
  }

  boolean holdsTimes() {
    return times > 0 && times == values;
  }

  /** Whether the cell is the sum of the numbers since {@link #restartSum}. */
  boolean sumsTo(String text) {
    CellValue cell = CellValue.of(text);
    return cell.kind() == CellValue.Kind.NUMBER
        && (isNear(cell.withPoint(), sumWithPoint) || isNear(cell.withComma(), sumWithComma));
  }

  /** Whether the sum says anything: a sum of one number is only that number repeated. */
  boolean sumsSeveralNumbers() {
    return summedNumbers > 1;
  }

  void restartSum() {
    sumWithPoint = 0;
    sumWithComma = 0;
    summedNumbers = 0;
  }

  /** Whether it is more likely text than numbers, given what the file's quotes mean. */
  boolean isText(Quotes quotes) {
    boolean quotesMeanText =
        quotes == Quotes.SOME_CELLS || (quotes == Quotes.ALL_BUT_HEADER && hasQuotedTrailingZero);
    int texts = words + (quotesMeanText ? quotedValues : 0);
    // Text if it has ids, mixes the decimal marks, or has at least as much text as numbers.
    return hasIdentifier
        || (hasHexWord && hasBareExponent)
        || (onlyWithPoint > 0 && onlyWithComma > 0)
        || (texts > 0 && texts >= typed + words - texts)
        || (words > 0 && words + nullWords > typed);
  }

  /** How many of its numbers can be read only with that decimal mark. */
  int evidenceFor(String mark) {
    return mark.equals(".") ? onlyWithPoint : onlyWithComma;
  }

  private void addNumber(String cell, CellValue value, boolean isQuoted) {
    values++;
    typed++;
    String withPoint = value.withPoint();
    String withComma = value.withComma();
    onlyWithPoint += withComma == null ? 1 : 0;
    onlyWithComma += withPoint == null ? 1 : 0;
    double byPoint = withPoint == null ? 0 : Double.parseDouble(withPoint);
    double byComma = withComma == null ? 0 : Double.parseDouble(withComma);
    sumWithPoint += byPoint;
    sumWithComma += byComma;
    summedNumbers += byPoint == 0 && byComma == 0 ? 0 : 1;
    hasIdentifier |= isNamedAsVersion && cell.indexOf('.') > 0;
    hasBareExponent |= (cell.contains("E") || cell.contains("e")) && HEX.matcher(cell).matches();
    // A comma is reason enough for quotes.
    if (isQuoted && cell.indexOf(',') < 0) {
      quotedValues++;
      hasQuotedTrailingZero |= cell.indexOf('.') > 0 && cell.endsWith("0") && !cell.endsWith(".0");
    }
  }

  private void addWord(String cell) {
    if (CellValue.beginsAsNumber(cell.strip())) {
      values++;
      times += TIME.matcher(cell).lookingAt() ? 1 : 0;
    } else if (FailedReading.TEXT_CELL.matches(cell)) {
      return;
    } else {
      labels++;
    }
    words++;
    hasHexWord |= HEX.matcher(cell).matches();
    hasIdentifier |= cell.indexOf('.') > 0 && VERSION.matcher(cell).matches();
  }

  private static boolean isNear(@Nullable String number, double sum) {
    return number != null && Math.abs(Double.parseDouble(number) - sum) <= Math.abs(sum) * ROUNDING;
  }
}

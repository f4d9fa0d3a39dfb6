package io.headwater.core.format.csv;

import io.headwater.core.value.CellValue;
import io.headwater.core.value.FailedReading;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A tally of one column's cells, from which the decoder judges whether the column is text or
 * numbers, and whether a line is the column's total.
 */
final class CsvColumn {
  private static final Pattern VERSION = Pattern.compile("[vV]\\d+\\.\\d.*|\\d+\\.\\d+\\.\\d.*");

  private static final Pattern TIME = Pattern.compile("\\d{1,4}(:\\d\\d|[-./]\\d\\d?[-./]\\d\\d)");

  private static final Pattern HEX = Pattern.compile("\\p{XDigit}++");

  /** The share by which a total may differ from the sum of rows that were rounded. */
  private static final double ROUNDING = 1e-3;

  private final String name;
  private final boolean isNamedAsVersion;

  /** The number of cells that begin like a number, a date or a time. */
  private int values;

  /** The number of cells among {@link #values} that begin like a date or a time. */
  private int times;

  /** The number of words that do not begin like a number, not counting failed readings. */
  private int labels;

  /** The number of cells that are numbers or booleans. */
  private int typed;

  /** The number of cells that can only be text, not counting failed readings. */
  private int words;

  /** The number of numbers and nulls that have needless quotes. */
  private int quotedValues;

  /** The number of words for null, such as NaN. */
  private int nullWords;

  /** Whether a cell is a code or a version, such as 007 or 1.2.3. */
  private boolean hasIdentifier;

  /** Whether a number such as "1.10" is in quotes, as if to keep its zero. */
  private boolean hasQuotedTrailingZero;

  /** Whether a cell is a word such as AB12, which makes a number such as 12E3 a hex id too. */
  private boolean hasHexWord;

  private boolean hasBareExponent;

  /** Counts of the numbers that parse only with a decimal point, and only with a comma. */
  private int onlyWithPoint;

  private int onlyWithComma;

  /** The column's sum under each decimal mark. The sums only find totals, and reach no row. */
  private double sumWithPoint;

  private double sumWithComma;

  /** How many numbers in the sum are not zero. */
  private int summedNumbers;

  /** Which cells a file quotes. Quotes mark a number as text only if other cells lack them. */
  enum Quotes {
    SOME_CELLS,
    ALL_BUT_HEADER,
    ALL;

    static Quotes of(boolean hasUnquotedCell, @Nullable CsvLine header) {
      if (hasUnquotedCell) {
        return SOME_CELLS;
      }
      return header == null || header.quoted().get(0) ? ALL : ALL_BUT_HEADER;
    }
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
        // Loggers quote NAN as a matter of course, but quote null only to mark it as text.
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

  /** Whether the column so far holds only numbers and times, so that a word cannot be data. */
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

  /** Whether the sum has several terms. A sum of one number could be a repeated reading. */
  boolean sumsSeveralNumbers() {
    return summedNumbers > 1;
  }

  void restartSum() {
    sumWithPoint = 0;
    sumWithComma = 0;
    summedNumbers = 0;
  }

  /** Whether the column is more likely text than numbers, given how the file uses quotes. */
  boolean isText(Quotes quotes) {
    boolean quotesMeanText =
        quotes == Quotes.SOME_CELLS || (quotes == Quotes.ALL_BUT_HEADER && hasQuotedTrailingZero);
    int texts = words + (quotesMeanText ? quotedValues : 0);
    // A column is text if it has ids, mixes decimal marks, or has as many texts as numbers.
    return hasIdentifier
        || (hasHexWord && hasBareExponent)
        || (onlyWithPoint > 0 && onlyWithComma > 0)
        || (texts > 0 && texts >= typed + words - texts)
        || (words > 0 && words + nullWords > typed);
  }

  /** How many of the column's numbers can be read only with this decimal mark. */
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
    // A cell with a comma needs its quotes, so they do not mark it as text.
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

package io.headwater.core.format.csv;

import io.headwater.core.model.Refusal;
import io.headwater.core.value.FailedReading;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;

/** Recognizes the lines below a header that are not rows: units, comments, notes and totals. */
final class CsvNonDataLines {
  private CsvNonDataLines() {}

  /**
   * Whether a line directly below the header gives units, or underlines the header.
   *
   * @param below the next few lines
   * @param mayBeHeader whether one unknown word above numbers is enough to refuse the line, as it
   *     is where the line could be a header
   * @throws Refusal if it has words where the lines below have numbers, and they are no known units
   */
  static boolean isUnits(CsvLine line, List<CsvLine> below, boolean mayBeHeader) throws Refusal {
    List<String> cells = line.cells();
    if (!cells.stream().filter(CsvVocabulary::isValue).allMatch(CsvVocabulary::isUnit)) {
      return false;
    }
    if (line.size() > 1 && !below.isEmpty() && cells.stream().allMatch(CsvVocabulary::isRule)) {
      return true;
    }
    // Units are words in the columns that hold numbers further down.
    List<Integer> words =
        IntStream.range(0, line.width()).filter(i -> isWord(line.cell(i))).boxed().toList();
    List<Integer> aboveValues =
        words.stream().filter(i -> below.isEmpty() || holdsValues(i, below)).toList();
    List<String> units =
        aboveValues.stream().map(line::cell).filter(CsvVocabulary::isUnit).toList();
    boolean isAligned = !below.isEmpty() && aboveValues.size() == words.size();
    // One single-letter unit beside a device's name is weak evidence: it may be a grade or phase.
    boolean isConvincing =
        isAligned
            || units.size() > 1
            || units.stream().anyMatch(unit -> unit.length() > 1 || unit.equals("%"));
    if (below.isEmpty()) {
      return isConvincing && units.size() == words.size();
    }
    if (isConvincing && 2 * units.size() > aboveValues.size()) {
      // In "tank1,max" the first cell is like those below it, so the second may be its reading.
      if (!holdsValues(0, below)
          && words.stream()
              .filter(i -> !aboveValues.contains(i))
              .map(line::cell)
              .filter(word -> !word.endsWith(":") && !CsvVocabulary.isUnit(word))
              .anyMatch(word -> !CsvVocabulary.USUAL_NAME.matches(word))) {
        throw mayBeHeaderOrUnits(line);
      }
      return true;
    }
    // These are no units. One word beside a device's name may be its state; more may be a header.
    long distinctWords = aboveValues.stream().map(line::cell).distinct().count();
    if (distinctWords > (isAligned || mayBeHeader ? 0 : 1)) {
      throw mayBeHeaderOrUnits(line);
    }
    return false;
  }

  /** Refuses a line of words above numbers: it may be the true header, below titles. */
  static void requireNoHeader(CsvLine line, List<CsvColumn> columns, List<CsvLine> below)
      throws Refusal {
    if (line.filledCells() > 1
        && !columns.get(0).holdsOnlyValues()
        && holdsValues(0, below)
        && line.cells().stream().noneMatch(FailedReading.TEXT_CELL::matches)
        && IntStream.range(0, line.width()).filter(i -> holdsValues(i, below)).count() > 1) {
      throw mayBeHeaderOrUnits(line);
    }
  }

  /**
   * Whether a line that begins with # is a comment, and not a row that begins as #ff0000 does.
   *
   * @throws Refusal if it is as wide as a row and has a number, so that it may be either
   */
  static boolean isComment(CsvLine line, List<CsvColumn> columns, CsvLineReader lines)
      throws IOException, Refusal {
    if (!line.beginsWithHash() || FailedReading.TEXT_CELL.matches(line.first())) {
      return false;
    }
    boolean isProse = line.isProse() || line.first().equals("#");
    if (line.size() < columns.size() || line.width() > columns.size()) {
      return isProse || line.filledCells() == 1;
    }
    if (!isProse || line.quoted().get(0)) {
      return false;
    }
    boolean isAmongValues = columns.get(0).holdsOnlyValues() || holdsValues(0, lines.peek(1));
    if (line.hasValue() || (!isAmongValues && CsvVocabulary.isValue(line.first().substring(1)))) {
      throw line.refusal(
          "it may be a comment or a row: remove it, or put its first cell in quotes");
    }
    return true;
  }

  /**
   * Whether a line is a note, or a summary such as "Average": it begins with a word where every row
   * above has a time or a number.
   *
   * @throws Refusal if the word may as well be an id, or the line a header
   */
  static boolean isSummary(CsvLine line, List<CsvColumn> columns, CsvLineReader lines)
      throws IOException, Refusal {
    String label = line.first();
    CsvColumn first = columns.get(0);
    if (CsvVocabulary.isValue(label) || label.isBlank()) {
      return false;
    }
    if (!first.holdsOnlyValues()) {
      if (hasWordsForValues(line, columns) && CsvVocabulary.USUAL_NAME.matches(label)) {
        throw mayBeHeaderOrUnits(line);
      }
      return false;
    }
    String word = label.split(" ", 2)[0];
    boolean isTotal = CsvVocabulary.TOTAL.matches(label);
    if (isTotal || CsvVocabulary.TOTAL.matches(word) || CsvVocabulary.STATISTIC.matches(word)) {
      if (first.holdsTimes() || !line.hasValue()) {
        return first.holdsTimes();
      }
      // If the column's numbers may be ids, "Max" or "Total flow" may be an id too.
      boolean isBelowRows =
          lines.peek(1).stream().noneMatch(next -> CsvVocabulary.isValue(next.first()));
      if (isTotal || (isBelowRows && line.isStatistic()) || hasSum(line, columns)) {
        return true;
      }
      throw line.refusal("it may be a summary or a row: remove it, or change its first cell");
    }
    if (columns.size() == 1 || FailedReading.TEXT_CELL.matches(label)) {
      return false;
    }
    if (hasWordsForValues(line, columns)) {
      throw mayBeHeaderOrUnits(line);
    }
    // A lone cell is a note below times. Below numbers it needs three words, since one or two may
    // be an id whose readings are missing.
    return line.filledCells() == 1
        && !CsvVocabulary.hasReading(label)
        && (first.holdsTimes() || label.split(" +", 3).length > 2);
  }

  /** Whether the line has no number, and past its first cell has a word where rows have numbers. */
  static boolean hasWordsForValues(CsvLine line, List<CsvColumn> columns) {
    return !line.hasValue()
        && IntStream.range(1, Math.min(line.size(), columns.size()))
            .anyMatch(i -> columns.get(i).holdsOnlyValues() && isWord(line.cell(i)));
  }

  /**
   * Whether every cell of a line with no label is its column's sum.
   *
   * @throws Refusal if only some are
   */
  static boolean hasOnlySums(CsvLine line, List<CsvColumn> columns) throws Refusal {
    List<CsvColumn> summed =
        IntStream.range(0, columns.size())
            .filter(i -> columns.get(i).sumsTo(line.cell(i)))
            .mapToObj(columns::get)
            .toList();
    if (summed.stream().noneMatch(CsvColumn::sumsSeveralNumbers)) {
      return false;
    }
    if (summed.size() < line.filledCells()) {
      throw line.refusal("it may be a total or a row: remove it, or fill its first cell");
    }
    return true;
  }

  /** Whether the line has a number other than zero that is the sum of its column. */
  static boolean hasSum(CsvLine line, List<CsvColumn> columns) {
    return IntStream.range(0, columns.size())
        .filter(i -> !line.cell(i).matches("[0.,]+"))
        .anyMatch(i -> columns.get(i).sumsTo(line.cell(i)));
  }

  /** Whether most of the column's cells in those lines are numbers or times. */
  private static boolean holdsValues(int column, List<CsvLine> lines) {
    int lead = 0;
    for (CsvLine line : lines) {
      String cell = line.cell(column);
      if (CsvVocabulary.isValue(cell)) {
        lead++;
      } else if (isWord(cell) && line.hasValue()) {
        lead--;
      }
    }
    return lead > 0;
  }

  private static boolean isWord(String cell) {
    return !cell.isBlank() && !FailedReading.TEXT_CELL.matches(cell);
  }

  private static Refusal mayBeHeaderOrUnits(CsvLine line) {
    return line.refusal(
        "it has words where the rows have numbers, so it may be a header or units: set skip_lines"
            + " in a route to the number of lines above the header, or to the number above the"
            + " first row and name the columns");
  }
}

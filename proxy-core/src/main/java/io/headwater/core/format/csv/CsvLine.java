package io.headwater.core.format.csv;

import io.headwater.core.model.Refusal;
import io.headwater.core.value.CellValue;
import java.util.BitSet;
import java.util.List;

/**
 * One line of CSV that is not empty. Cells have no white space around them unless it was in quotes.
 *
 * @param number counted from 1 at the top of the payload
 * @param quoted the indexes of the cells that were in quotes
 */
record CsvLine(int number, List<String> cells, BitSet quoted) {
  String first() {
    return cells.get(0);
  }

  /** The cell at an index, or the empty string past the line's end. */
  String cell(int index) {
    return index < cells.size() ? cells.get(index) : "";
  }

  int size() {
    return cells.size();
  }

  /** The number of cells up to the last that is not empty. */
  int width() {
    int width = cells.size();
    while (width > 0 && cells.get(width - 1).isBlank()) {
      width--;
    }
    return width;
  }

  int filledCells() {
    return (int) cells.stream().filter(cell -> !cell.isBlank()).count();
  }

  /** Whether the line begins with #, as a comment does. A header or a row may too. */
  boolean beginsWithHash() {
    return first().startsWith("#");
  }

  /** Whether the line begins with # and a space, as a comment in prose does. */
  boolean isProse() {
    return first().startsWith("# ");
  }

  /** Whether the line opens a Campbell Scientific table, whose names are in the next line. */
  boolean opensCampbellTable() {
    return first().equals("TOA5") || first().equals("TOACI1");
  }

  /** Whether any cell is a number, a time, a boolean or a null. */
  boolean hasValue() {
    for (String cell : cells) {
      if (CsvVocabulary.isValue(cell)) {
        return true;
      }
    }
    return false;
  }

  boolean isStatistic() {
    return CsvVocabulary.STATISTIC.matches(first());
  }

  /** The index of the first cell that is not blank, if it says "total"; else -1. */
  int totalLabel() {
    int at = 0;
    while (cell(at).isBlank()) {
      at++;
    }
    return !CellValue.beginsAsNumber(cell(at)) && CsvVocabulary.TOTAL.matches(cell(at)) ? at : -1;
  }

  Refusal refusal(String problem) {
    return Refusal.undecodable("CSV line " + number + ": " + problem);
  }
}

package io.headwater.core.format.csv;

import io.headwater.core.format.CellRecord;
import io.headwater.core.format.csv.CsvColumn.Quotes;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import io.headwater.core.value.CellValue;
import java.util.Collection;

/** Reads each cell of one file as text or as a value, by what all the file's columns hold. */
final class CsvCellReader {
  private final Collection<CsvColumn> columns;
  private final Quotes quotes;
  private final char separator;
  private final String routeMark;

  /** The decimal mark that the file's numbers show; empty if they show none, or both. */
  private final String shownMark;

  /**
   * The decimal mark to read by. If the file shows both marks, this is the one that suits the
   * separator or is commoner, and columns written with the other mark are taken for text.
   */
  private final String likelyMark;

  /** {@code columns} have tallied the whole file. {@code routeMark} is empty if none is set. */
  CsvCellReader(Collection<CsvColumn> columns, Quotes quotes, char separator, String routeMark) {
    this.columns = columns;
    this.quotes = quotes;
    this.separator = separator;
    this.routeMark = routeMark;
    long points = evidenceFor(".");
    long commas = evidenceFor(",");
    if (points > 0 && commas > 0) {
      shownMark = "";
      likelyMark = separator == ';' || (separator != ',' && commas > points) ? "," : ".";
    } else {
      shownMark = points > 0 ? "." : commas > 0 ? "," : "";
      likelyMark = shownMark;
    }
  }

  /** How many numbers, outside columns of text, can be read only with that decimal mark. */
  private long evidenceFor(String mark) {
    return columns.stream()
        .filter(column -> !column.isText(quotes))
        .mapToLong(column -> column.evidenceFor(mark))
        .sum();
  }

  void add(CellRecord record, CsvColumn column, CsvLine line, String cell) throws Refusal {
    if (cell.isEmpty()) {
      record.addNull(column.name());
      return;
    }
    CellValue value = CellValue.of(cell);
    boolean isText = column.isText(quotes);
    String mark = value.isAmbiguous() ? markOfAmbiguous(column, cell) : "";
    if (value.isAmbiguous() && mark.isEmpty() && !isText) {
      throw line.refusal(
          Text.quote(cell)
              + " may have decimals or thousands: set decimal_mark to \",\" or \".\" in a route");
    }
    String fileMark = routeMark.isEmpty() ? likelyMark : routeMark;
    boolean hasOtherMark = !fileMark.isEmpty() && !value.isWrittenWith(fileMark);
    // A whole column in the other mark is more likely versions or lists than numbers.
    isText |=
        hasOtherMark
            || (!fileMark.isEmpty() && column.evidenceFor(fileMark.equals(".") ? "," : ".") > 0);
    record.add(column.name(), cell, value.json(mark), isText);
  }

  /** The mark by which to read a cell such as 1.234 or 1,234; empty if nothing settles it. */
  private String markOfAmbiguous(CsvColumn column, String cell) {
    if (!routeMark.isEmpty()) {
      return routeMark;
    }
    // The cell's own column is the best evidence, and the rest of the file the next best.
    boolean hasPoints = column.evidenceFor(".") > 0;
    boolean hasCommas = column.evidenceFor(",") > 0;
    if (hasPoints || hasCommas) {
      return hasPoints == hasCommas ? "" : hasPoints ? "." : ",";
    }
    if (likelyMark.isEmpty()) {
      // With no evidence a point is a decimal point, but semicolons suggest a locale of commas.
      return separator != ';' && cell.indexOf(',') < 0 ? "." : "";
    }
    if (separator == ',' && !shownMark.equals(".")) {
      // If commas separate cells, another column's "1,2" may be text, and is weak evidence.
      return shownMark.isEmpty() && cell.indexOf(',') < 0 ? "." : "";
    }
    return shownMark;
  }
}

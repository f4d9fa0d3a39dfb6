package io.headwater.core.format.csv;

import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import io.headwater.core.value.CellValue;
import io.headwater.core.value.FailedReading;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a file's header: the first line of names, below any comments and titles. A line that might
 * as well be a row or a title is refused, since either mistake would lose or mislabel readings.
 */
final class CsvHeaderFinder {
  private static final int MAX_TITLE_LINES = 50;
  private static final int SAMPLE_LINES = 20;
  private static final int COMPARED_NAMES = 8;
  private static final String SETTINGS =
      "set skip_lines in a route to the number of lines above the header, or columns if there is"
          + " none";

  /** A column's name: it has a letter, and does not begin as a date or a measurement does. */
  private static final Pattern NAME =
      Pattern.compile("(?s)#|%|(?![+-]?\\d++[-.,:/]\\d)\\P{L}*+\\p{L}.*");

  private static final Pattern DIGITS = Pattern.compile("\\d+");
  private static final Pattern NUMBERED = Pattern.compile(".*\\d");
  private static final Pattern SPACES = Pattern.compile(" +");

  private final CsvLineReader lines;
  private final boolean isOneColumn;
  private final boolean isPlaceKnown;

  /** Of the lines that were skipped as titles, the one with the most cells. */
  private @Nullable CsvLine title;

  /** The last skipped line that has a name and a number, and so may have been a row. */
  private @Nullable CsvLine reading;

  /** {@code isPlaceKnown} says that the route's skip_lines has removed every title. */
  CsvHeaderFinder(CsvLineReader lines, boolean isOneColumn, boolean isPlaceKnown) {
    this.lines = lines;
    this.isOneColumn = isOneColumn;
    this.isPlaceKnown = isPlaceKnown;
  }

  static boolean hasOnlyNames(CsvLine line) {
    return line.cells().stream().allMatch(cell -> cell.isBlank() || isName(cell.strip()));
  }

  /** Reads up to and including the header, or the line that opens a Campbell table. */
  CsvLine find(CsvLine first) throws IOException, Refusal {
    int titles = 0;
    for (CsvLine line = first; line != null && titles <= MAX_TITLE_LINES; line = lines.next()) {
      if (line.opensCampbellTable()) {
        return line;
      }
      if (line.beginsWithHash() && !(line.first().equals("#") && line.filledCells() > 1)) {
        if (isCommentedHeader(line)) {
          return line;
        }
      } else if (isHeader(line)) {
        return line;
      } else if (isPlaceKnown || beginsAsRow(line)) {
        break;
      } else {
        titles++;
        title = title == null || line.filledCells() > title.filledCells() ? line : title;
      }
      if (!isLabel(line) && !line.isProse() && line.hasValue()) {
        reading = line;
      }
    }
    throw Refusal.undecodable(
        "the CSV has no header, which is a line of names that each have a letter; it begins with "
            + Text.quote(first.first())
            + ": "
            + SETTINGS);
  }

  /** Whether the first cell is a number or a time. A date alone in its line may be a title. */
  private static boolean beginsAsRow(CsvLine line) {
    return line.filledCells() > 1
        ? CsvVocabulary.isValue(line.first())
        : CellValue.of(line.first()).kind() == CellValue.Kind.NUMBER;
  }

  private static boolean isName(String cell) {
    return NAME.matcher(cell).matches() && CellValue.of(cell).kind() == CellValue.Kind.WORD;
  }

  /**
   * Whether a line that begins with # is the header. NumPy and gnuplot write the header as the last
   * comment, and a name may itself begin with #.
   */
  private boolean isCommentedHeader(CsvLine line) throws IOException, Refusal {
    List<CsvLine> next = lines.peek(1);
    if (next.isEmpty() || !hasOnlyNames(line) || line.first().equals("#")) {
      return false;
    }
    CsvLine below = next.get(0);
    String names = String.join("", line.cells()).substring(1).strip();
    boolean isProse = names.contains(" ") && !isPlaceKnown;
    if (isProse || below.size() != line.size() || below.isProse()) {
      return false;
    }
    // The line is the header if data follows. If more names follow, it may be a comment.
    if (!hasOnlyNames(below)) {
      return true;
    }
    if (line.isProse() || line.size() == 1 || columnsWithValues(below, rowsBelow(below)) > 0) {
      return false;
    }
    if (isPlaceKnown) {
      return true;
    }
    throw line.refusal("it may be the header or a comment: " + SETTINGS);
  }

  /**
   * Whether a line is the header, and not a title.
   *
   * @throws Refusal if it may be a row, or if a line that was skipped above it may be one
   */
  private boolean isHeader(CsvLine line) throws IOException, Refusal {
    // pandas and R leave the name of their index empty.
    boolean lacksFirstName = line.size() == 2 && line.first().isEmpty();
    if (!hasOnlyNames(line)
        || (line.filledCells() < 2 && !isOneColumn && !lacksFirstName && !isPlaceKnown)) {
      return false;
    }
    if (isPlaceKnown) {
      return true;
    }
    // A line such as "Exported:,today" is a title.
    if (line.first().endsWith(":") && !line.cell(1).endsWith(":") && !isOneColumn) {
      return false;
    }
    List<CsvLine> rows = rowsBelow(line);
    if (isTitle(line, rows)) {
      return false;
    }
    // A skipped line was surely a title only if it is narrower than this line, and either it is a
    // label or this line is surely the header.
    CsvLine above = title;
    if (above != null
        && (above.filledCells() >= line.filledCells() + (lacksFirstName ? 1 : 0) || !isLabel(above))
        && !(above.filledCells() < line.filledCells() && isSurelyHeader(line, rows))) {
      throw mayBeRow(above, line);
    }
    // Where rows begin with a name, a skipped line with a name and a number may be one of them.
    if (reading != null && !hasValueBelow(0, rows)) {
      throw mayBeRow(reading, line);
    }
    if (!rows.isEmpty() && resemblesRows(line, rows)) {
      throw line.refusal("it may be the header or a row: " + SETTINGS);
    }
    if (isOneColumn && !rows.isEmpty() && isSpaceSeparated(line, rows.get(0))) {
      throw line.refusal("its cells seem separated by spaces: use , ; | or a tab");
    }
    return true;
  }

  private static Refusal mayBeRow(CsvLine title, CsvLine header) {
    return title.refusal(
        "it may be a row, or a title above a header in line " + header.number() + ": " + SETTINGS);
  }

  /** Whether the line is plainly a title: it has one cell, or begins as "Exported:" does. */
  private static boolean isLabel(CsvLine line) {
    return line.filledCells() == 1 || line.first().endsWith(":");
  }

  /** Whether a wider line below this one is surely the header, with only titles between them. */
  private boolean isTitle(CsvLine line, List<CsvLine> below) throws IOException {
    for (CsvLine next : below) {
      boolean isNames = hasOnlyNames(next);
      if (next.filledCells() > line.filledCells() && next.width() > line.width()) {
        return isNames && isSurelyHeader(next, rowsBelow(next));
      }
      if (!isNames && !next.first().endsWith(":")) {
        break;
      }
    }
    return false;
  }

  /** A sample of the lines below a line, without comments and without repeats of that line. */
  private List<CsvLine> rowsBelow(CsvLine line) throws IOException {
    return lines.peek(SAMPLE_LINES).stream()
        .filter(row -> row.number() > line.number() && !row.isProse())
        .filter(row -> !row.cells().equals(line.cells()))
        .toList();
  }

  /** Whether the line's first name, or half of its names, stand above numbers or times. */
  private static boolean isSurelyHeader(CsvLine line, List<CsvLine> rows) {
    return hasValueBelow(0, rows) || 2 * columnsWithValues(line, rows) >= line.filledCells();
  }

  /** How many of the line's cells stand above a number or a time. */
  private static long columnsWithValues(CsvLine line, List<CsvLine> rows) {
    return IntStream.range(0, line.width()).filter(i -> hasValueBelow(i, rows)).count();
  }

  private static boolean hasValueBelow(int column, List<CsvLine> rows) {
    return rows.stream().anyMatch(row -> CsvVocabulary.isValue(row.cell(column)));
  }

  /** Whether the line's cells are like the cells below them, as door1 is like door2. */
  private static boolean resemblesRows(CsvLine line, List<CsvLine> rows) {
    boolean isAllText = columnsWithValues(line, rows) == 0;
    // One numbered cell above names, as pump1 above fan, is a device. Numbered columns come
    // several together, as col1 and col2 do.
    if (!hasValueBelow(0, rows)
        && rows.stream()
            .anyMatch(row -> isName(row.first()) && !FailedReading.TEXT_CELL.matches(row.first()))
        && NUMBERED.matcher(line.first()).matches()
        && line.cells().stream().filter(NUMBERED.asMatchPredicate()).count() == 1
        && line.filledCells() > 1) {
      return true;
    }
    // A header is unlike the cells below it. Repeats of it in joined files do not count.
    List<String> someNames = line.cells().subList(0, Math.min(line.width(), COMPARED_NAMES));
    List<CsvLine> noHeaders =
        rows.stream().filter(row -> !row.cells().containsAll(someNames)).toList();
    for (int i = 0; i < line.width(); i++) {
      int column = i;
      String name = line.cell(i);
      String shape = shape(name);
      boolean isTelling = !name.isBlank() && (isAllText || !shape.equals(name));
      if ((isAllText && CsvVocabulary.STATE.matches(name))
          || (isTelling
              && noHeaders.stream().anyMatch(row -> shape(row.cell(column)).equals(shape)))) {
        return true;
      }
    }
    return false;
  }

  /** The cell with its digits masked, so that door1 and door2 are the same. */
  private static String shape(String cell) {
    return DIGITS.matcher(cell).replaceAll("\0");
  }

  /** Whether a file of one column looks like several with spaces between them. */
  private static boolean isSpaceSeparated(CsvLine line, CsvLine row) {
    String[] cells = SPACES.split(row.first(), CsvLineReader.MAX_CELLS);
    return line.first().contains(" ")
        && !line.quoted().get(0)
        && cells.length > 1
        && CellValue.of(cells[cells.length - 1]).kind() == CellValue.Kind.NUMBER;
  }
}

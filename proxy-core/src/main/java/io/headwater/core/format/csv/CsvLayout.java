package io.headwater.core.format.csv;

import io.headwater.core.format.csv.CsvColumn.Quotes;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The first of two passes over a file. It finds which lines are headers and which are rows, and
 * tallies what each column holds. Files that were joined repeat their titles and header, with the
 * columns in any order.
 */
final class CsvLayout {
  private static final int SAMPLE_LINES = 10;
  private static final int MAX_PREAMBLE_LINES = 100;

  /** A Campbell table has a line of units and one of processing below its names. */
  private static final int MAX_UNITS_LINES = 2;

  /** HOBOware writes a counter, the time and a reading, and may omit empty cells after them. */
  private static final int HOBO_CELLS = 3;

  private static final Pattern COMMENTED_NAME = Pattern.compile("# +\\S+");
  private static final Pattern VARYING = Pattern.compile("[\\d\\s\"\uFEFF]+");

  private final CsvText text;
  private final CsvLineReader lines;
  private final char separator;
  private final CsvOptions options;
  private final Map<String, CsvColumn> byName = new HashMap<>();

  /** The line numbers of the headers and of the rows. Every other line is skipped. */
  private final BitSet headerLines = new BitSet();

  private final BitSet rowLines = new BitSet();

  /** The columns of the latest header, or those that the route names. */
  private List<CsvColumn> columns = List.of();

  private @Nullable CsvLine header;
  private int rowsBelowHeader;
  private int unitsBelowHeader;

  /** Whether the latest header has a name that no earlier one had. */
  private boolean hasNewNames;

  private boolean isCampbell;
  private boolean isHobo;
  private boolean hasUnquotedCell;

  /** Counts lines labelled "total" since the last true total. Several such lines are rows. */
  private int totalLabels;

  /** The {@link #opening} of each line above the first header; null until it is needed. */
  private @Nullable List<String> titles;

  /** The first row that fills its last column and has an empty cell after it. */
  private @Nullable CsvLine overlong;

  /** Whether some row of the right width leaves its last column empty. */
  private boolean hasRowEndingEmpty;

  CsvLayout(CsvText text, CsvLineReader lines, char separator, CsvOptions options) {
    this.text = text;
    this.lines = lines;
    this.separator = separator;
    this.options = options;
  }

  /**
   * Reads the whole file.
   *
   * @param declaredHeader the content type's parameter: {@code present}, {@code absent} or empty
   */
  void scan(String declaredHeader) throws IOException, Refusal {
    CsvLine first = lines.next();
    if (first == null) {
      throw Refusal.undecodable(
          "the CSV has no lines"
              + (options.skipLines() == null ? "" : " below those of skip_lines"));
    }
    for (CsvLine line = readTop(first, declaredHeader); line != null; line = lines.next()) {
      if (isAnotherHeader(line)) {
        takeHeader(line);
      } else if (!skipsPreamble(line) && !isNonData(line)) {
        takeRow(line);
      }
    }
    if (rowLines.isEmpty()) {
      throw first.refusal(
          "the file has a header and no rows; if that line is a row, set columns in a route");
    }
    if (header != null && rowsBelowHeader == 0 && hasNewNames) {
      throw header.refusal("it may be a row, or a header with no rows: remove the line");
    }
    if (overlong != null && hasRowEndingEmpty && separator == ',') {
      // A decimal comma that lacks its quotes moves each later cell into the next column.
      throw wrongWidth(overlong);
    }
  }

  boolean isHeader(CsvLine line) {
    return headerLines.get(line.number());
  }

  boolean isRow(CsvLine line) {
    return rowLines.get(line.number());
  }

  boolean isCampbell() {
    return isCampbell;
  }

  Collection<CsvColumn> allColumns() {
    return byName.values();
  }

  Quotes quotes() {
    return Quotes.of(hasUnquotedCell, header);
  }

  /** The route's columns, or else the header's. An unnamed column has the empty name. */
  List<CsvColumn> columnsOf(@Nullable CsvLine line) {
    List<String> names =
        line == null || !options.columns().isEmpty() ? options.columns() : names(line);
    return names.stream().map(name -> byName.computeIfAbsent(name, CsvColumn::new)).toList();
  }

  /** Finds the first header, if there is one, and gives the first line below it. */
  private @Nullable CsvLine readTop(CsvLine first, String declaredHeader)
      throws IOException, Refusal {
    boolean hasHeader = declaredHeader.equals("present");
    if (!options.columns().isEmpty() && !hasHeader) {
      columns = columnsOf(null);
      return first;
    }
    if (declaredHeader.equals("absent")) {
      throw Refusal.undecodable(
          "the CSV's content type says header=absent: set columns in a route");
    }
    // A sender that declares a header may number its columns.
    boolean isCandidate = hasHeader && first.filledCells() > 1 && !first.beginsWithHash();
    if (isCandidate && lines.peek(1).stream().allMatch(next -> next.size() == first.size())) {
      takeHeader(first);
    } else {
      takeHeader(
          new CsvHeaderFinder(lines, isOneColumn(first), options.skipLines() != null).find(first));
    }
    return lines.next();
  }

  /** Whether no line near the top has a second cell, though each may end in a separator. */
  private boolean isOneColumn(CsvLine first) throws IOException {
    return first.width() == 1
        && lines.peek(MAX_PREAMBLE_LINES).stream().allMatch(line -> line.width() == 1);
  }

  /** Whether a line is a comment, units, a note or a total. */
  private boolean isNonData(CsvLine line) throws IOException, Refusal {
    if (CsvNonDataLines.isComment(line, columns, lines)) {
      return true;
    }
    if (rowsBelowHeader == 0 && unitsBelowHeader < MAX_UNITS_LINES && isUnits(line)) {
      unitsBelowHeader++;
      return true;
    }
    if (rowsBelowHeader > 0 && isNearTop(line) && !line.hasValue()) {
      CsvNonDataLines.requireNoHeader(line, columns, lines.peek(SAMPLE_LINES));
    }
    return CsvNonDataLines.isSummary(line, columns, lines) || isTotal(line);
  }

  /** Whether the line is so near the top that the supposed header and rows may be titles. */
  private boolean isNearTop(CsvLine line) {
    return line.number() <= MAX_PREAMBLE_LINES
        && (options.skipLines() == null || rowLines.isEmpty());
  }

  /** Whether a line directly below the header gives the columns' units. */
  private boolean isUnits(CsvLine line) throws IOException, Refusal {
    if (isCampbell && header != null && line.number() <= header.number() + MAX_UNITS_LINES) {
      return !CsvVocabulary.isValue(line.first());
    }
    // With no header, the line is a row if skip_lines says that rows begin here, or if it is alone.
    boolean isSettled = header == null && (options.skipLines() != null || lines.peek(1).isEmpty());
    boolean mayBeHeader =
        header == null
            || (options.skipLines() == null && CsvVocabulary.USUAL_NAME.matches(line.first()));
    return !isSettled
        && !CsvVocabulary.isValue(line.first())
        && CsvNonDataLines.isUnits(line, lines.peek(SAMPLE_LINES), mayBeHeader);
  }

  /**
   * Whether a line is the total of the rows above it. In a column of names a row may be called
   * "total", so there the line must come last and hold the sum.
   */
  private boolean isTotal(CsvLine line) throws IOException, Refusal {
    int label = line.totalLabel();
    boolean isLabelled = label >= 0 && label < columns.size();
    // A total often leaves the first column empty, where rows have their time or number.
    boolean lacksTime =
        line.first().isBlank() && columns.get(0).holdsOnlyValues() && rowsBelowHeader > 1;
    totalLabels += isLabelled ? 1 : 0;
    if ((!isLabelled && !lacksTime) || rowsBelowHeader == 0 || !line.hasValue()) {
      return false;
    }
    if (isLabelled
        && lacksTime
        && (columns.get(label).holdsOnlyValues() || CsvNonDataLines.hasSum(line, columns))) {
      return true;
    }
    List<CsvLine> next = lines.peek(1);
    boolean isLast = next.isEmpty() || !next.get(0).hasValue() || next.get(0).isStatistic();
    if (!isLast || totalLabels > 1) {
      return false;
    }
    if (!isLabelled) {
      return CsvNonDataLines.hasOnlySums(line, columns);
    }
    if (!CsvNonDataLines.hasSum(line, columns)) {
      throw line.refusal("it looks like a total, but is not the sum of the rows: remove the line");
    }
    totalLabels = 0;
    while (lines.peek(1).stream().anyMatch(CsvLine::isStatistic)) {
      lines.next();
    }
    return true;
  }

  /**
   * Skips the titles of a joined file, if this line is the first of them. They must be as many as
   * the first file's, and have a header below them.
   */
  private boolean skipsPreamble(CsvLine line) throws IOException, Refusal {
    int above = headerLines.nextSetBit(0) - 1;
    if (above < 1 || above > MAX_PREAMBLE_LINES || rowsBelowHeader == 0 || !mayBeTitle(line)) {
      return false;
    }
    List<CsvLine> next = lines.peek(above);
    for (int i = 0; i < next.size() && (i == 0 || mayBeTitle(next.get(i - 1))); i++) {
      if (next.get(i).number() == line.number() + above && isAnotherHeader(next.get(i))) {
        for (int skipped = 0; skipped < i; skipped++) {
          lines.next();
        }
        return true;
      }
    }
    return false;
  }

  /** Whether a line begins as one of the first file's titles does, or cannot be a row. */
  private boolean mayBeTitle(CsvLine line) {
    if (line.first().isBlank() || CsvVocabulary.isValue(line.first())) {
      return false;
    }
    if (titles == null) {
      titles = text.topLines(headerLines.nextSetBit(0) - 1).map(this::opening).toList();
    }
    CsvColumn first = columns.get(0);
    boolean isOutOfPlace =
        first.holdsOnlyValues() || line.size() != columns.size() || line.first().contains(" ");
    return titles.contains(opening(line.first()))
        || (first.holdsOnlyValues() && first.holdsTimes())
        || (line.filledCells() == 1 && isOutOfPlace && !CsvVocabulary.hasReading(line.first()));
  }

  /** The text up to the first separator, without the marks and digits that may vary. */
  private String opening(String line) {
    int end = line.indexOf(separator);
    return VARYING.matcher(end < 0 ? line : line.substring(0, end)).replaceAll("");
  }

  /**
   * Whether a line is a joined file's header: it has known names in any order, or some known names
   * and words where the rows have numbers.
   */
  private boolean isAnotherHeader(CsvLine line) throws Refusal {
    if (line.opensCampbellTable() && (isCampbell || rowLines.isEmpty())) {
      return true;
    }
    if (header != null && line.cells().equals(header.cells())) {
      return true;
    }
    // A name may begin with a digit, as 2m_temp does.
    if (!byName.containsKey(line.first()) && line.hasValue()) {
      return false;
    }
    List<String> names = names(line);
    List<String> currentNames = columns.stream().map(CsvColumn::name).toList();
    if (String.join("\0", names).equalsIgnoreCase(String.join("\0", currentNames))) {
      return true;
    }
    long known =
        names.stream()
            .filter(name -> !name.isEmpty() && byName.containsKey(name))
            .distinct()
            .count();
    boolean isReordered = known > 1 && known == line.filledCells();
    if (!options.columns().isEmpty()) {
      if (isReordered) {
        throw line.refusal(
            "it is a header, and differs from the route's columns: remove columns, or set"
                + " skip_lines");
      }
      return false;
    }
    return isReordered
        || (known > 0
            && CsvHeaderFinder.hasOnlyNames(line)
            && CsvNonDataLines.hasWordsForValues(line, columns));
  }

  private void takeHeader(CsvLine found) throws IOException, Refusal {
    isCampbell |= found.opensCampbellTable();
    CsvLine line = found.opensCampbellTable() ? lines.next() : found;
    if (line == null) {
      throw found.refusal("the table ends before its line of names");
    }
    Set<String> distinct = new HashSet<>();
    for (String name : names(line)) {
      if (!name.isEmpty() && !distinct.add(name) && options.columns().isEmpty()) {
        throw line.refusal(
            "the column %s comes twice; skip_lines and columns can name them anew"
                .formatted(Text.quote(name)));
      }
    }
    header = line;
    headerLines.set(line.number());
    int known = byName.size();
    columns = columnsOf(line);
    hasNewNames = byName.size() > known && !isCampbell;
    if (byName.size() > CsvLineReader.MAX_CELLS) {
      throw line.refusal("the file has more than " + CsvLineReader.MAX_CELLS + " columns");
    }
    columns.forEach(CsvColumn::restartSum);
    rowsBelowHeader = 0;
    unitsBelowHeader = 0;
    // With no quotes around "Date Time, GMT-05:00", the names would not line up with the cells.
    isHobo =
        line.first().equals("#")
            && line.cell(1).startsWith("Date")
            && !line.cell(2).startsWith("GMT");
  }

  private static List<String> names(CsvLine line) {
    List<String> names = new ArrayList<>(line.width());
    line.cells().subList(0, line.width()).forEach(cell -> names.add(cell.strip()));
    // pandas and R write their index, which is often the time, under no name.
    String first = names.get(0);
    if (first.isEmpty()) {
      names.set(0, "column_1");
    } else if (COMMENTED_NAME.matcher(first).matches()) {
      names.set(0, first.substring(1).strip());
    }
    return names;
  }

  private void takeRow(CsvLine line) throws Refusal {
    if (line.size() < (isHobo ? Math.min(HOBO_CELLS, columns.size()) : columns.size())) {
      throw wrongWidth(line);
    }
    int declared = header == null ? columns.size() : header.size();
    for (int i = 0; i < line.size(); i++) {
      String cell = line.cell(i);
      if (i < columns.size() && !columns.get(i).name().isEmpty()) {
        columns.get(i).add(cell, line.quoted().get(i));
        hasUnquotedCell |= !cell.isEmpty() && !line.quoted().get(i);
      } else if (!cell.isBlank()) {
        throw line.size() == declared && options.columns().isEmpty()
            ? line.refusal(
                "cell " + (i + 1) + " has a value, but its column has no name" + advice(line))
            : wrongWidth(line);
      }
    }
    if (overlong == null && line.size() > declared && line.width() == columns.size()) {
      overlong = line;
    }
    hasRowEndingEmpty |= line.size() == declared && line.width() < columns.size();
    rowLines.set(line.number());
    rowsBelowHeader++;
  }

  private Refusal wrongWidth(CsvLine line) {
    String expected =
        header == null || !options.columns().isEmpty()
            ? "the route's columns are "
            : "the header in line " + header.number() + " has ";
    return line.refusal(
        "it has " + line.size() + " cells, but " + expected + columns.size() + advice(line));
  }

  private String advice(CsvLine line) {
    return isNearTop(line)
        ? "; if the header is misjudged, set skip_lines or columns in a route"
        : "";
  }
}

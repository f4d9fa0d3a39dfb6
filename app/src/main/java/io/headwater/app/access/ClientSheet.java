package io.headwater.app.access;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.headwater.core.format.csv.CsvCells;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV file of clients, and what is wrong with them, by line. */
public final class ClientSheet {
  public static final int MAX_ROWS = 50_000;

  private static final CharMatcher SPACE =
      CharMatcher.whitespace().or(CharMatcher.anyOf("\u200B\uFEFF"));
  private static final Splitter LIST =
      Splitter.on(CharMatcher.anyOf(",;\r\n")).trimResults(SPACE).omitEmptyStrings();

  /** What a spreadsheet makes of a long number, or of a cell that it took for a formula. */
  private static final Pattern MANGLED =
      Pattern.compile(
          "\\d([.,]\\d+)?E\\+\\d+|#(NAME\\?|VALUE!|REF!|N/A|DIV/0!|ERROR!)|Err:5\\d\\d");

  private final Map<SheetColumn, Integer> columns = new EnumMap<>(SheetColumn.class);
  private final List<String> otherColumns = new ArrayList<>();
  private final List<Row> rows = new ArrayList<>();
  private final Map<String, Integer> linesByName = new HashMap<>();
  private final SortedMap<Integer, String> problems = new TreeMap<>();
  private List<String> header = List.of();

  /** One client. A list is null if the file lacks its column, and a secret empty if not given. */
  public record Row(
      int line,
      String name,
      @Nullable List<String> tables,
      @Nullable List<String> topics,
      @Nullable List<String> subscriptions,
      String secret) {
    @Override
    public String toString() {
      return "line " + line;
    }
  }

  private ClientSheet() {}

  /** Throws if the file as a whole cannot be read. The message does not name the file. */
  public static ClientSheet read(byte[] file) throws IOException {
    ClientSheet sheet = new ClientSheet();
    CsvCells.read(file, sheet::addLine);
    if (sheet.header.isEmpty()) {
      throw new IOException(
          "no line has the heading `name`; save it as CSV, with a first line such as name,tables");
    }
    return sheet;
  }

  public List<Row> rows() {
    return rows;
  }

  public SortedMap<Integer, String> problems() {
    return problems;
  }

  /** The headings of the columns that are not read, such as notes. */
  public List<String> otherColumns() {
    return otherColumns;
  }

  private void addLine(int line, List<String> cells, boolean saysTotal) throws IOException {
    if (header.isEmpty()) {
      // Titles and comments may stand above the header.
      if (cells.stream().map(SheetColumn::headed).anyMatch(SheetColumn.NAME::equals)) {
        readHeader(line, cells);
      }
    } else if (!cells.equals(header) && !isComment(cells)) {
      if (rows.size() + problems.size() == MAX_ROWS) {
        throw new IOException("it has more than " + MAX_ROWS + " clients");
      }
      try {
        rows.add(row(line, cells, saysTotal));
      } catch (IllegalArgumentException e) {
        problems.put(line, String.valueOf(e.getMessage()));
      }
    }
  }

  /** In any column but the name's, a # may be a topic filter, a password or a row's number. */
  private boolean isComment(List<String> cells) {
    String first = cells.get(0);
    boolean isName = Integer.valueOf(0).equals(columns.get(SheetColumn.NAME));
    return first.startsWith("#")
        && !MANGLED.matcher(first).matches()
        && (isName || cells.size() == 1);
  }

  private void readHeader(int line, List<String> cells) throws IOException {
    header = cells;
    for (int i = 0; i < cells.size(); i++) {
      String heading = cells.get(i);
      SheetColumn column = SheetColumn.headed(heading);
      if (column != null && columns.put(column, i) != null) {
        throw new IOException("line %d has two columns for %s".formatted(line, column.label()));
      }
      // To skip a misspelt column would give wider grants, or another secret, than was meant.
      SheetColumn meant = column == null ? SheetColumn.resembling(heading) : null;
      if (meant != null) {
        throw new IOException(
            "line %d has the column %s; call it %s if it is that, or else remove it"
                .formatted(line, Text.quote(heading), meant.label()));
      }
      if (column == null && !heading.isBlank()) {
        otherColumns.add(heading);
      }
    }
  }

  private Row row(int line, List<String> cells, boolean saysTotal) {
    checkArgument(
        cells.stream().filter(header::contains).filter(cell -> !cell.isBlank()).count() < 2,
        "it is a second header, and differs from the first; keep one table");
    for (int i = 0; i < cells.size(); i++) {
      checkArgument(
          cells.get(i).isBlank() || (i < header.size() && (i == 0 || !header.get(i).isBlank())),
          "cell %s has no heading; put a list in quotes, as in \"main.iot.a,main.iot.b\"",
          i + 1);
    }
    // A spreadsheet's mark of text, which the file of secrets has too, is no part of a name.
    String name = SPACE.trimFrom(cell(cells, SheetColumn.NAME)).replaceFirst("^'", "");
    checkArgument(!name.isEmpty(), "it has no name");
    checkArgument(!saysTotal || name.matches(".*[\\d_.@-].*"), "it looks like a total; remove it");
    Integer earlier = linesByName.putIfAbsent(name, line);
    checkArgument(earlier == null, "%s is on line %s too", Text.quote(name), earlier);
    String secret = cell(cells, SheetColumn.SECRET);
    return new Row(
        line,
        name,
        list(cells, SheetColumn.TABLES),
        list(cells, SheetColumn.TOPICS),
        list(cells, SheetColumn.SUBSCRIBE),
        SPACE.matchesAllOf(secret) ? "" : secret);
  }

  private @Nullable List<String> list(List<String> cells, SheetColumn column) {
    if (!columns.containsKey(column)) {
      return null;
    }
    String cell = cell(cells, column);
    // A topic may hold a space, and a table's name may not.
    return LIST.splitToList(column == SheetColumn.TABLES ? SPACE.replaceFrom(cell, ',') : cell);
  }

  private String cell(List<String> cells, SheetColumn column) {
    int index = columns.getOrDefault(column, cells.size());
    String cell = index < cells.size() ? cells.get(index) : "";
    checkArgument(
        cell.indexOf(CsvCells.UNREADABLE) < 0,
        "the cell for %s is not in UTF-8; save the file as CSV UTF-8",
        column.label());
    checkArgument(
        !MANGLED.matcher(cell).matches(),
        "a spreadsheet has taken the cell for %s for a number or a formula; format that column as"
            + " text, and enter it again",
        column.label());
    return cell;
  }
}

package io.headwater.core.format.csv;

import io.headwater.core.format.CellRecord;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file with a column of keys whose name is known. That name shows which line is the header,
 * so nothing is guessed from what the lines hold, which may be only words. Titles lie above the
 * header. Notes and totals below it are lines like any other, whose keys nobody asks for.
 */
public final class CsvTable {
  private static final int MAX_TITLE_LINES = 50;

  private final CsvText text;
  private final char separator;
  private final CsvLine header;
  private final int keyIndex;

  /** A column for each cell of the header. Those of the keys and with no name are null. */
  private final List<@Nullable CsvColumn> columns = new ArrayList<>();

  private boolean hasUnquotedCell;

  @FunctionalInterface
  public interface Visitor {
    /** Takes a line's key as it is written, and its other cells as a record of CSV has them. */
    void visit(int lineNumber, String key, JsonSlice record) throws Refusal;
  }

  @FunctionalInterface
  private interface LineAction {
    void apply(CsvLine line) throws Refusal;
  }

  /**
   * Finds the header, and checks the lines below it.
   *
   * @param keyNames the names that the column of keys may have, in any letter case; the first wins
   */
  public CsvTable(byte[] utf8, List<String> keyNames) throws Refusal {
    text = CsvText.of(utf8, 0);
    text.requireNoWideCharacters();
    separator = CsvSeparator.of(text, 0);
    header = findHeader(text, separator, keyNames);
    keyIndex = indexOf(keyNames, header);
    Set<String> distinct = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = 0; i < header.width(); i++) {
      String name = nameAt(header, i);
      if (!name.isEmpty() && !distinct.add(name)) {
        throw header.refusal("the column " + Text.quote(name) + " comes twice; rename one");
      }
      columns.add(i == keyIndex || name.isEmpty() ? null : new CsvColumn(name));
    }
    eachRow(this::tally);
  }

  /** The names of the columns beside that of the keys. */
  public List<String> columnNames() {
    return named().stream().map(CsvColumn::name).toList();
  }

  /** Visits each line that has a key. {@code decimalMark} is empty if the config names none. */
  public void forEach(String decimalMark, DecodeLimit limit, Visitor visitor) throws Refusal {
    CsvColumn.Quotes quotes = CsvColumn.Quotes.of(hasUnquotedCell, header);
    CsvCellReader cells = new CsvCellReader(named(), quotes, separator, decimalMark);
    eachRow(
        line -> {
          CellRecord record = new CellRecord(limit);
          for (int i = 0; i < columns.size(); i++) {
            CsvColumn column = columns.get(i);
            if (column != null) {
              cells.add(record, column, line, line.cell(i));
            }
          }
          visitor.visit(line.number(), line.cell(keyIndex).strip(), record.finish());
        });
  }

  private List<CsvColumn> named() {
    List<CsvColumn> named = new ArrayList<>();
    for (CsvColumn column : columns) {
      if (column != null) {
        named.add(column);
      }
    }
    return named;
  }

  private void tally(CsvLine line) throws Refusal {
    // A line that lacks a cell, or has a stray separator, would give values to the wrong columns.
    if ((line.size() < columns.size() && line.filledCells() > 1) || line.width() > columns.size()) {
      throw line.refusal(
          "it has %d cells, but the header in line %d has %d"
              .formatted(line.size(), header.number(), columns.size()));
    }
    for (int i = 0; i < line.width(); i++) {
      CsvColumn column = columns.get(i);
      String cell = line.cell(i);
      if (column != null) {
        column.add(cell, line.quoted().get(i));
      } else if (i > 0 && i != keyIndex && !cell.isBlank()) {
        // The first column may be unnamed, since pandas and R write their row numbers so.
        throw line.refusal("cell " + (i + 1) + " has a value, but its column has no name");
      }
      hasUnquotedCell |= !cell.isEmpty() && !line.quoted().get(i);
    }
  }

  private void eachRow(LineAction action) throws Refusal {
    try (CsvLineReader lines = new CsvLineReader(text, separator)) {
      for (CsvLine line = lines.next(); line != null; line = lines.next()) {
        boolean isComment = line.isProse() && !line.quoted().get(0);
        if (line.number() <= header.number() || isComment || line.cells().equals(header.cells())) {
          continue;
        }
        if (line.cell(keyIndex).strip().equalsIgnoreCase(nameAt(header, keyIndex))
            || (line.filledCells() > 1 && line.cells().containsAll(header.cells()))) {
          throw line.refusal("it is a second header, and differs from the first; keep one table");
        }
        if (!line.cell(keyIndex).isBlank()) {
          action.apply(line);
        }
      }
    } catch (IOException e) {
      throw text.notCsv(e);
    }
  }

  private static CsvLine findHeader(CsvText text, char separator, List<String> keyNames)
      throws Refusal {
    CsvLine widest = null;
    try (CsvLineReader lines = new CsvLineReader(text, separator)) {
      for (CsvLine line : lines.peek(MAX_TITLE_LINES)) {
        if (line.filledCells() > 1 && indexOf(keyNames, line) >= 0) {
          return line;
        }
        widest = widest == null || line.filledCells() > widest.filledCells() ? line : widest;
      }
    } catch (IOException e) {
      throw text.notCsv(e);
    }
    String wanted = "a header with the column " + Text.quote(keyNames.get(0)) + " and another";
    throw Refusal.undecodable(
        widest == null
            ? "it is empty, and needs " + wanted
            : "it needs %s, and line %d has %s; set column to the name of the column of keys"
                .formatted(wanted, widest.number(), Text.quote(String.join(", ", widest.cells()))));
  }

  private static int indexOf(List<String> names, CsvLine line) {
    for (String name : names) {
      for (int i = 0; i < line.width(); i++) {
        if (nameAt(line, i).equalsIgnoreCase(name)) {
          return i;
        }
      }
    }
    return -1;
  }

  private static String nameAt(CsvLine header, int index) {
    String name = header.cell(index).strip();
    return index == 0 && header.isProse() ? name.substring(1).strip() : name;
  }
}

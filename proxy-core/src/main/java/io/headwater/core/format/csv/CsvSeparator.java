package io.headwater.core.format.csv;

import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import io.headwater.core.value.CellValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Picks a file's separator by how well each splits its first lines. */
final class CsvSeparator {
  /** The separator of a file that has one column. */
  static final char NONE = '\0';

  private static final String SEPARATORS = ",;\t|";
  private static final int SAMPLE_LINES = 100;

  /** The best separator splits the most lines, then leaves the fewest separators in cells. */
  private static final Comparator<Trial> BEST_FIRST =
      Comparator.comparingInt((Trial trial) -> -trial.splitLines)
          .thenComparingInt(trial -> trial.strayCells)
          .thenComparingInt(trial -> -trial.lastSplitLine)
          .thenComparingInt(trial -> -trial.cells);

  private CsvSeparator() {}

  /** The result of splitting the first lines by one separator. */
  private static final class Trial {
    private final char separator;
    private int lines;
    private int splitLines;
    private int lastSplitLine;
    private int cells;

    /** Counts cells that hold another separator, and are neither numbers nor in quotes. */
    private int strayCells;

    /** Whether every line that the separator splits is one number, such as {@code 21,5}. */
    private boolean splitsOnlyNumbers = true;

    private boolean splitsFirstLine;
    private boolean splitsLastLine;
    private boolean splitsNames;

    Trial(CsvText text, char separator, int columns) {
      this.separator = separator;
      try (CsvLineReader reader = new CsvLineReader(text, separator)) {
        CsvLine line = reader.next();
        for (; line != null && lines < SAMPLE_LINES; line = reader.next()) {
          // The commas in a comment are no evidence of the separator.
          if (!line.isProse()) {
            add(line, columns);
          }
        }
      } catch (IOException wrongSeparatorOrBadLine) {
        // If this separator still wins, reading the rows will report the bad line.
      }
    }

    private void add(CsvLine line, int columns) {
      lines++;
      splitsLastLine =
          columns == 0 ? line.size() > 1 : line.size() >= columns && line.width() <= columns;
      if (splitsLastLine) {
        splitsFirstLine |= lines == 1;
        splitsNames |= CsvHeaderFinder.hasOnlyNames(line);
        splitsOnlyNumbers &=
            separator == ',' && CellValue.of(String.join(",", line.cells())).json("") != null;
        for (int i = 0; i < line.size() && (splitLines > 0 || columns > 0); i++) {
          strayCells += !line.quoted().get(i) && isStray(line.cell(i)) ? 1 : 0;
        }
        splitLines++;
        lastSplitLine = line.number();
        cells += line.size();
      }
    }

    /** Whether the file is one column, some of whose cells merely hold this character. */
    boolean cutsCells() {
      return !splitsFirstLine
          && (splitsOnlyNumbers || (2 * splitLines < lines && !(splitsNames && splitsLastLine)));
    }
  }

  /** The separator, or {@link #NONE}. {@code columns} is how many the route names, or 0. */
  static char of(CsvText text, int columns) throws Refusal {
    if (!text.declaredSeparator().isEmpty()) {
      return text.declaredSeparator().charAt(0);
    }
    List<Trial> trials = new ArrayList<>();
    for (int i = 0; i < SEPARATORS.length(); i++) {
      trials.add(new Trial(text, SEPARATORS.charAt(i), columns == 1 ? 0 : columns));
    }
    trials.sort(BEST_FIRST);
    Trial best = trials.get(0);
    if (columns == 1) {
      return best.splitsOnlyNumbers || 2 * best.splitLines < best.lines ? NONE : best.separator;
    }
    if (best.splitLines == 0 && columns > 0) {
      // No line has that many cells. Find the file's own separator, so the refusal counts by it.
      return of(text, 0);
    }
    if (best.splitLines == 0 || (columns == 0 && best.cutsCells())) {
      return NONE;
    }
    if (BEST_FIRST.compare(best, trials.get(1)) == 0) {
      throw Refusal.undecodable(
          "the CSV may be separated by "
              + Text.quote(String.valueOf(best.separator))
              + " or "
              + Text.quote(String.valueOf(trials.get(1).separator))
              + ": begin it with a line such as sep=; or name its columns in a route");
    }
    return best.separator;
  }

  private static boolean isStray(String cell) {
    return cell.chars().anyMatch(character -> SEPARATORS.indexOf(character) >= 0)
        && CellValue.of(cell).json("") == null;
  }
}

package io.headwater.core.decode;

import io.headwater.core.decode.CsvLines.Line;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Text;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The separator and the header line of a CSV payload. The header is the first line of two or more
 * names, unless the next is a wider one. Lines above it are titles, and must be narrower.
 *
 * @param confirmed whether the line below the header has as many cells
 */
record CsvLayout(char separator, Line header, boolean confirmed) {
  private static final String SEPARATORS = ",;\t|";
  private static final int MAX_TITLE_LINES = 20;

  /** Has a letter, and does not begin as a date or a measurement does. */
  private static final Pattern NAME =
      Pattern.compile("(?s)(?![+-]?\\d++[-.,:/]\\d)\\P{L}*+\\p{L}.*");

  /** Returns null if the payload has only empty lines. */
  static @Nullable CsvLayout of(byte[] payload) throws IOException, Refusal {
    CsvLayout best = null;
    for (int i = 0; i < SEPARATORS.length(); i++) {
      CsvLayout layout = withSeparator(payload, SEPARATORS.charAt(i));
      if (layout != null && (best == null || layout.isBetterThan(best))) {
        best = layout;
      }
    }
    return best != null ? best : oneColumn(payload);
  }

  private boolean isBetterThan(CsvLayout other) {
    return confirmed == other.confirmed ? header.filled() > other.header.filled() : confirmed;
  }

  private static @Nullable CsvLayout withSeparator(byte[] payload, char separator) {
    CsvLayout found = null;
    try (CsvLines lines = new CsvLines(payload, separator)) {
      long widestTitle = 1;
      Line line = lines.next();
      for (int titles = 0; line != null && titles <= MAX_TITLE_LINES; titles++) {
        boolean mayBeHeader = line.filled() > widestTitle && hasOnlyNames(line);
        found = mayBeHeader ? new CsvLayout(separator, line, false) : null;
        Line next = lines.next();
        if (mayBeHeader && next == null) {
          return titles == 0 ? found : null;
        }
        if (mayBeHeader && next != null && !(next.filled() > line.filled() && hasOnlyNames(next))) {
          return new CsvLayout(separator, line, next.cells().size() == line.cells().size());
        }
        widestTitle = Math.max(widestTitle, line.filled());
        line = next;
      }
      return null;
    } catch (IOException wrongSeparatorOrBadLine) {
      // If this is the best that there is, reading the rows will report the line.
      return found;
    }
  }

  private static @Nullable CsvLayout oneColumn(byte[] payload) throws IOException, Refusal {
    try (CsvLines lines = new CsvLines(payload, '\t')) {
      Line first = lines.next();
      if (first == null) {
        return null;
      }
      String name = first.cells().get(0);
      if (first.filled() > 1
          || !hasOnlyNames(first)
          || name.chars().anyMatch(character -> SEPARATORS.indexOf(character) >= 0)) {
        throw Refusals.undecodable(
            "the CSV has no header: it needs a line of column names, each with a letter, above rows"
                + " of as many cells; it begins with "
                + Text.quote(String.join("\t", first.cells())));
      }
      return new CsvLayout('\t', first, false);
    }
  }

  private static boolean hasOnlyNames(Line line) {
    return line.cells().stream().allMatch(cell -> cell.isEmpty() || NAME.matcher(cell).matches());
  }
}

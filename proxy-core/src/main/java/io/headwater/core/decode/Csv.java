package io.headwater.core.decode;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.headwater.core.decode.CsvLines.Line;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Text;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Makes a record of each line of CSV, with the header's names as its keys. */
final class Csv {
  private static final Pattern DECIMAL_COMMA =
      Pattern.compile("-?(0|[1-9]\\d*),\\d+([eE][+-]?\\d+)?");
  private static final Pattern GROUPED_BY_POINTS =
      Pattern.compile("-?[1-9]\\d{0,2}(\\.\\d{3}){1,9}(,\\d+)?");
  private static final Pattern GROUPED_BY_COMMAS =
      Pattern.compile("-?[1-9]\\d{0,2}(,\\d{3}){1,9}(\\.\\d+)?");

  /** A thousand and more in one country, and a little over one in another. */
  private static final Pattern AMBIGUOUS = Pattern.compile("-?[1-9]\\d{0,2}[.,]\\d{3}");

  private static final Pattern GROUPED_BY_SPACES =
      Pattern.compile("-?[1-9]\\d{0,2}([\\u00a0\\u202f]\\d{3}){1,9}([.,]\\d+)?");
  private static final Pattern TOTAL =
      Pattern.compile("(Totals?|TOTALS?|Grand [Tt]otal|Sum|SUM|Summe|Gesamt):?");

  private final Room room;
  private final CsvLayout layout;
  private final String decimalMark;
  private final List<String> names;

  private Csv(CsvLayout layout, String decimalMark, Room room) {
    this.room = room;
    this.layout = layout;
    this.decimalMark = decimalMark;
    this.names = layout.header().cells();
  }

  static Records read(byte[] payload, String decimalMark, Room room) throws Refusal {
    Refusals.requireUtf8(payload);
    Expansion records = new Expansion(room);
    try {
      CsvLayout layout = CsvLayout.of(payload);
      if (layout != null) {
        new Csv(layout, decimalMark, room).readLines(payload, records);
      }
    } catch (JsonProcessingException e) {
      JsonLocation place = e.getLocation();
      throw Refusals.undecodable(
          "not CSV" + (place == null ? "" : ", line " + place.getLineNr()), e);
    } catch (IOException e) {
      throw Refusals.undecodable("not CSV", e);
    }
    return records;
  }

  private void readLines(byte[] payload, Expansion records) throws IOException, Refusal {
    Set<String> distinct = new HashSet<>();
    for (String name : names) {
      if (name.indexOf('\0') >= 0) {
        throw refusal(layout.header(), "the header has zero bytes; save the file as UTF-8");
      }
      if (!name.isEmpty() && !distinct.add(name)) {
        throw refusal(layout.header(), "the column " + Text.quote(name) + " comes twice");
      }
    }
    try (CsvLines lines = new CsvLines(payload, layout.separator())) {
      boolean belowHeader = false;
      Line last = layout.header();
      for (Line line = lines.next(); line != null; line = lines.next()) {
        // Files that were joined repeat their header.
        if (line.cells().equals(names)) {
          belowHeader = true;
        } else if (belowHeader) {
          records.add(record(line));
          last = line;
        }
      }
      if (records.count() > 1 && TOTAL.matcher(last.cells().get(0)).matches()) {
        throw refusal(last, "it looks like a total, which would count twice: remove the line");
      }
    }
  }

  private JsonSlice record(Line line) throws Refusal {
    List<String> cells = line.cells();
    JsonObjectWriter record = new JsonObjectWriter();
    for (int i = 0; i < Math.max(names.size(), cells.size()); i++) {
      boolean named = i < names.size() && !names.get(i).isEmpty();
      if (named && i < cells.size()) {
        room.requireText(record.length(), names.get(i) + cells.get(i));
        record.add(names.get(i), value(line, cells.get(i)));
      } else if (named || (i < cells.size() && !cells.get(i).isEmpty())) {
        throw refusal(
            line,
            cells.size() == names.size()
                ? "cell " + (i + 1) + " has a value, but its column has no name"
                : "it has "
                    + cells.size()
                    + " cells, but the header in line "
                    + layout.header().number()
                    + " has "
                    + names.size());
      }
    }
    return record.finish();
  }

  private JsonSlice value(Line line, String cell) throws Refusal {
    if (cell.isEmpty()) {
      return Scalars.NULL;
    }
    JsonSlice number = Scalars.typed(withDecimalPoint(line, cell.replace('\u2212', '-')));
    return number.isString() ? Scalars.string(cell) : number;
  }

  private String withDecimalPoint(Line line, String cell) throws Refusal {
    if (GROUPED_BY_SPACES.matcher(cell).matches()) {
      return cell.replaceAll("\\h", "").replace(',', '.');
    }
    if (decimalMark.equals(".")) {
      return GROUPED_BY_COMMAS.matcher(cell).matches() ? cell.replace(",", "") : cell;
    }
    boolean hasComma = cell.indexOf(',') >= 0;
    if (decimalMark.isEmpty()) {
      if (!hasComma && layout.separator() != ';') {
        return cell;
      }
      if (AMBIGUOUS.matcher(cell).matches()) {
        throw refusal(
            line,
            Text.quote(cell)
                + " may have decimals or thousands: set decimal_mark to \",\" or \".\" in a route");
      }
      if (!hasComma) {
        return cell;
      }
    }
    return DECIMAL_COMMA.matcher(cell).matches() || GROUPED_BY_POINTS.matcher(cell).matches()
        ? cell.replace(".", "").replace(',', '.')
        : cell;
  }

  private static Refusal refusal(Line line, String problem) {
    return Refusals.undecodable("CSV line " + line.number() + ": " + problem);
  }
}

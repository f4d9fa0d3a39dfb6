package io.headwater.core.format.csv;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.headwater.core.format.CellRecord;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.RecordBuffer;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import io.headwater.core.value.CellValue;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/**
 * Makes a record of each row of CSV, with the header's names as its keys. The {@link CsvLayout} of
 * the whole file is found first, so that a cell is read the same wherever in the file it stands.
 */
final class CsvDecoder {
  private final CsvLayout layout;
  private final char separator;
  private final String routeMark;
  private final DecodeLimit limit;

  /** The decimal mark that the file's numbers show; empty if they show none, or both. */
  private final String shownMark;

  /**
   * The decimal mark to read by. If the file shows both marks, this is the one that suits the
   * separator or is commoner, and columns written with the other mark are taken for text.
   */
  private final String likelyMark;

  private CsvDecoder(CsvLayout layout, char separator, Payload payload) {
    this.layout = layout;
    this.separator = separator;
    this.routeMark = payload.options().decimalMark();
    this.limit = payload.limit();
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

  /** Reads the payload twice: once for its layout, and once for its rows. */
  static PayloadRecords read(Payload payload) throws Refusal {
    byte[] utf8 = TextEncoding.toUtf8(payload);
    TextEncoding.requireUtf8(utf8);
    CsvOptions options = payload.options().find(CsvOptions.class).orElse(CsvOptions.NONE);
    CsvText text = CsvText.of(utf8, Objects.requireNonNullElse(options.skipLines(), 0));
    text.requireNoWideCharacters();
    char separator = CsvSeparator.of(text, options.columns().size());
    try (CsvLineReader firstPass = new CsvLineReader(text, separator);
        CsvLineReader secondPass = new CsvLineReader(text, separator)) {
      CsvLayout layout = new CsvLayout(text, firstPass, separator, options);
      layout.scan(payload.contentType().parameter("header"));
      return new CsvDecoder(layout, separator, payload).records(secondPass, text.linesAbove());
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String place = at == null ? "" : ", line " + (text.linesAbove() + at.getLineNr());
      throw Refusal.undecodable("not CSV" + place, e.getOriginalMessage());
    } catch (IOException e) {
      throw Refusal.undecodable("not CSV", e.getMessage());
    }
  }

  /** How many numbers, outside columns of text, can be read only with that decimal mark. */
  private long evidenceFor(String mark) {
    return layout.allColumns().stream()
        .filter(column -> !column.isText(layout.quotes()))
        .mapToLong(column -> column.evidenceFor(mark))
        .sum();
  }

  private RecordBuffer records(CsvLineReader lines, int linesAbove) throws IOException, Refusal {
    RecordBuffer records = new RecordBuffer(limit);
    records.addSkipped(linesAbove);
    List<CsvColumn> columns = layout.columnsOf(null);
    for (CsvLine line = lines.next(); line != null; line = lines.next()) {
      if (layout.isHeader(line)) {
        columns = layout.columnsOf(line);
      } else if (layout.isRow(line)) {
        CellRecord record = new CellRecord(limit);
        for (int i = 0; i < columns.size(); i++) {
          if (!columns.get(i).name().isEmpty()) {
            add(record, columns.get(i), line, line.cell(i));
          }
        }
        records.add(record.finish());
      } else {
        records.addSkipped(1);
      }
    }
    return records;
  }

  private void add(CellRecord record, CsvColumn column, CsvLine line, String cell) throws Refusal {
    // Campbell's loggers write "NAN" for a missing string too.
    if (cell.isEmpty() || (layout.isCampbell() && cell.equals("NAN"))) {
      record.addNull(column.name());
      return;
    }
    CellValue value = CellValue.of(cell);
    boolean isText = column.isText(layout.quotes());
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

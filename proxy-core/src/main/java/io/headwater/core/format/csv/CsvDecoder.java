package io.headwater.core.format.csv;

import io.headwater.core.format.CellRecord;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.RecordBuffer;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.model.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/**
 * Makes a record of each row of CSV, with the header's names as its keys. The {@link CsvLayout} of
 * the whole file is found first, so that a cell is read the same wherever in the file it stands.
 */
final class CsvDecoder {
  private final CsvLayout layout;
  private final CsvCellReader cells;
  private final DecodeLimit limit;

  private CsvDecoder(CsvLayout layout, char separator, Payload payload) {
    this.layout = layout;
    this.cells =
        new CsvCellReader(
            layout.allColumns(), layout.quotes(), separator, payload.options().decimalMark());
    this.limit = payload.limit();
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
    } catch (IOException e) {
      throw text.notCsv(e);
    }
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
            // Campbell's loggers write "NAN" for a missing string too.
            boolean isMissing = layout.isCampbell() && line.cell(i).equals("NAN");
            cells.add(record, columns.get(i), line, isMissing ? "" : line.cell(i));
          }
        }
        records.add(record.finish());
      } else {
        records.addSkipped(1);
      }
    }
    return records;
  }
}

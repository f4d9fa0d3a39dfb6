package io.headwater.core.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the lines of CSV that are not empty, with a given separator. */
final class CsvLines implements Closeable {
  private static final int MAX_CELLS = 10_000;

  /** Trimming lets a quote after a separator and a space still open a quoted cell. */
  private static final CsvFactory CSV =
      CsvFactory.builder().enable(CsvParser.Feature.TRIM_SPACES).build();

  private final CsvParser parser;

  /** One line's cells, without the white space around them. */
  record Line(int number, List<String> cells) {
    long filled() {
      return cells.stream().filter(cell -> !cell.isEmpty()).count();
    }
  }

  CsvLines(byte[] payload, char separator) throws IOException {
    int start = Utf8.textStart(payload);
    int end = payload.length;
    while (end > start && payload[end - 1] == 0) {
      end--;
    }
    InputStream bytes = new ByteArrayInputStream(payload, start, end - start);
    parser = CSV.createParser(new InputStreamReader(bytes, UTF_8));
    parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
  }

  @Nullable Line next() throws IOException {
    while (parser.nextToken() != null) {
      List<String> cells = new ArrayList<>();
      int number = parser.currentLocation().getLineNr();
      while (parser.nextToken() == JsonToken.VALUE_STRING) {
        cells.add(parser.getText().strip());
        if (cells.size() > MAX_CELLS) {
          throw new IOException("line " + number + " has more than " + MAX_CELLS + " cells");
        }
      }
      Line line = new Line(number, cells);
      if (line.filled() > 0) {
        return line;
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}

package io.headwater.core.format.csv;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the lines of CSV that are not empty, with a given separator. */
final class CsvLineReader implements Closeable {
  static final int MAX_CELLS = 10_000;

  private static final int MAX_CELLS_AHEAD = 5 * MAX_CELLS;
  private static final String BYTE_ORDER_MARK = "\uFEFF";
  private static final CsvFactory CSV = new Factory();

  private final Parser parser;
  private final int linesAbove;
  private final Deque<CsvLine> ahead = new ArrayDeque<>();
  private int cellsAhead;

  /** A subclass, since Jackson tells only its subclasses whether a cell was in quotes. */
  private static final class Parser extends CsvParser {
    /** Trimming lets a quote after a separator and a space still open a quoted cell. */
    Parser(IOContext context, int features, Reader text) {
      super(context, features, CsvParser.Feature.TRIM_SPACES.getMask(), null, text);
    }

    boolean wasQuoted() {
      return _reader.isCurrentTokenQuoted();
    }
  }

  private static final class Factory extends CsvFactory {
    private static final long serialVersionUID = 1L;

    @Override
    protected CsvParser _createParser(Reader text, IOContext context) {
      return new Parser(context, getParserFeatures(), text);
    }
  }

  CsvLineReader(CsvText text, char separator) throws IOException {
    linesAbove = text.linesAbove();
    parser = (Parser) CSV.createParser(text.reader());
    parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
  }

  @Nullable CsvLine next() throws IOException {
    CsvLine line = ahead.poll();
    if (line == null) {
      return read();
    }
    cellsAhead -= line.size();
    return line;
  }

  /** The lines that {@link #next} will give: fewer near the end, or if they are very wide. */
  List<CsvLine> peek(int count) throws IOException {
    while (ahead.size() < count && cellsAhead < MAX_CELLS_AHEAD) {
      CsvLine line = read();
      if (line == null) {
        break;
      }
      ahead.add(line);
      cellsAhead += line.size();
    }
    return ahead.stream().limit(count).toList();
  }

  private @Nullable CsvLine read() throws IOException {
    while (parser.nextToken() != null) {
      List<String> cells = new ArrayList<>();
      BitSet quoted = new BitSet();
      int number = linesAbove + parser.currentLocation().getLineNr();
      while (parser.nextToken() == JsonToken.VALUE_STRING) {
        String cell = parser.getText();
        quoted.set(cells.size(), parser.wasQuoted());
        cell = parser.wasQuoted() ? cell : cell.strip();
        cells.add(cells.isEmpty() ? withoutMark(cell) : cell);
        if (cells.size() > MAX_CELLS) {
          throw new IOException("line " + number + " has more than " + MAX_CELLS + " cells");
        }
      }
      CsvLine line = new CsvLine(number, cells, quoted);
      if (line.width() > 0) {
        return line;
      }
    }
    return null;
  }

  /**
   * Removes the byte-order mark with which each of several joined files begins, and the quotes that
   * the mark hid from the parser.
   */
  private static String withoutMark(String cell) {
    return cell.startsWith(BYTE_ORDER_MARK) ? cell.substring(1).replaceAll("^\"|\"$", "") : cell;
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}

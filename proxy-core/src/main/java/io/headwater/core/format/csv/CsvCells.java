package io.headwater.core.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Refusal;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;

/** Reads an operator's CSV file as text, for a caller that knows what its columns mean. */
public final class CsvCells {
  /** What stands in a cell for bytes that are not text in the file's charset. */
  public static final char UNREADABLE = '\uFFFD';

  /** Takes each line that is not empty. Its number is counted from 1. */
  @FunctionalInterface
  public interface LineHandler {
    /** The cells end with the last that is not blank. */
    void accept(int number, List<String> cells, boolean saysTotal) throws IOException;
  }

  private CsvCells() {}

  /** The file is in UTF-8, unless it begins with another charset's byte-order mark. */
  public static void read(byte[] file, LineHandler handler) throws IOException {
    try {
      Charset charset = TextEncoding.charsetOf(file, ContentType.of(List.of()), null);
      CsvText text = CsvText.of(new String(file, charset).getBytes(UTF_8), 0);
      read(text, CsvSeparator.of(text, 0), handler);
    } catch (Refusal why) {
      throw new IOException(why.reason(), why);
    }
  }

  private static void read(CsvText text, char separator, LineHandler handler) throws IOException {
    int lastLine = text.linesAbove();
    try (CsvLineReader lines = new CsvLineReader(text, separator)) {
      for (CsvLine line = lines.next(); line != null; line = lines.next()) {
        lastLine = line.number();
        handler.accept(lastLine, line.cells().subList(0, line.width()), line.totalLabel() >= 0);
      }
    } catch (JsonProcessingException e) {
      // The parser's own place is the file's end, if a quote is never closed.
      throw new IOException(
          "it is not CSV below line " + lastLine + ": " + e.getOriginalMessage(), e);
    }
  }
}

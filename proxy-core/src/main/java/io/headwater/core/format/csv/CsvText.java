package io.headwater.core.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.Refusal;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The part of a UTF-8 payload that is read as CSV.
 *
 * @param linesAbove how many lines of the payload lie above this part
 * @param declaredSeparator the separator that a {@code sep=;} line names, or empty
 */
record CsvText(byte[] bytes, int start, int end, int linesAbove, String declaredSeparator) {
  private static final Pattern SEP_LINE =
      Pattern.compile("(?i)\"?sep=([^\"\\w\\x{80}-\\x{10ffff}])\"?[,;\t ]*");
  private static final int MAX_SEP_LINE_BYTES = 200;

  /** The byte with which DOS, and loggers of its time, end a file. */
  private static final byte END_OF_FILE = 0x1A;

  /** The payload below the skipped lines and any {@code sep=} line, less its trailing padding. */
  static CsvText of(byte[] payload, int skipLines) {
    int start = Utf8.textStart(payload);
    int end = payload.length;
    while (end > start && (payload[end - 1] == 0 || payload[end - 1] == END_OF_FILE)) {
      end--;
    }
    int linesAbove = 0;
    String separator = "";
    for (; start < end; linesAbove++) {
      int at = start;
      while (at < end && payload[at] != '\n' && payload[at] != '\r') {
        at++;
      }
      int length = Math.min(at - start, MAX_SEP_LINE_BYTES);
      Matcher line = SEP_LINE.matcher(new String(payload, start, length, UTF_8));
      if (line.matches()) {
        separator = line.group(1);
      } else if (linesAbove >= skipLines) {
        break;
      }
      boolean isCrLf = at + 1 < end && payload[at] == '\r' && payload[at + 1] == '\n';
      start = Math.min(at + (isCrLf ? 2 : 1), end);
    }
    return new CsvText(payload, start, end, linesAbove, separator);
  }

  /** Refuses UTF-16 with no byte-order mark, which passes for UTF-8 with zero bytes in it. */
  void requireNoWideCharacters() throws Refusal {
    if (end - start > 1 && (bytes[start] == 0 || bytes[start + 1] == 0)) {
      throw Refusal.undecodable(
          "the CSV begins with zero bytes; if it is UTF-16, name that as its charset");
    }
  }

  Refusal notCsv(IOException failure) {
    if (!(failure instanceof JsonProcessingException syntax)) {
      return Refusal.undecodable("not CSV", failure.getMessage());
    }
    JsonLocation at = syntax.getLocation();
    String place = at == null ? "" : ", line " + (linesAbove + at.getLineNr());
    return Refusal.undecodable("not CSV" + place, syntax.getOriginalMessage());
  }

  Reader reader() {
    return new InputStreamReader(new ByteArrayInputStream(bytes, start, end - start), UTF_8);
  }

  /** The payload's first lines, including those that {@code skip_lines} leaves out. */
  Stream<String> topLines(int count) {
    Reader payload = new CsvText(bytes, 0, end, 0, "").reader();
    return new BufferedReader(payload).lines().limit(count);
  }
}

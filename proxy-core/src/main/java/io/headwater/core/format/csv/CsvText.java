package io.headwater.core.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.format.DecodeErrors;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.Refusal;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The part of a UTF-8 payload that is read as CSV.
 *
 * @param linesAbove how many lines of the payload lie above it
 * @param declaredSeparator the separator that a {@code sep=;} line names, or empty
 */
record CsvText(byte[] bytes, int start, int end, int linesAbove, String declaredSeparator) {
  private static final Pattern SEP_LINE =
      Pattern.compile("(?i)\"?sep=([^\"\\w\\x{80}-\\x{10ffff}])\"?[,;\t ]*");
  private static final int MAX_SEP_LINE_BYTES = 200;

  /** The byte with which DOS, and loggers of its time, end a file. */
  private static final byte END_OF_FILE = 0x1A;

  /**
   * The payload below the skipped lines and any {@code sep=} line, without its trailing padding.
   */
  static CsvText of(byte[] payload, int skipLines) {
    int start = Utf8.textStart(payload);
    int end = payload.length;
    while (end > start && (payload[end - 1] == 0 || payload[end - 1] == END_OF_FILE)) {
      end--;
    }
    CsvText text = new CsvText(payload, start, end, 0, "");
    while (text.start < end && (text.linesAbove < skipLines || !text.separatorNamed().isEmpty())) {
      text = text.belowFirstLine();
    }
    return text;
  }

  /** UTF-16 with no byte-order mark passes for UTF-8, with a zero byte beside each letter. */
  void requireNoWideCharacters() throws Refusal {
    if (end - start > 1 && (bytes[start] == 0 || bytes[start + 1] == 0)) {
      throw DecodeErrors.undecodable(
          "the CSV begins with zero bytes; if it is UTF-16, name that as its charset");
    }
  }

  Reader reader() {
    return new InputStreamReader(new ByteArrayInputStream(bytes, start, end - start), UTF_8);
  }

  /** The payload's first lines, including those that {@code skip_lines} leaves out. */
  List<String> topLines(int count) {
    Reader payload = new CsvText(bytes, 0, end, 0, "").reader();
    return new BufferedReader(payload).lines().limit(count).toList();
  }

  private CsvText belowFirstLine() {
    int next = firstLineEnd();
    next += next + 1 < end && bytes[next] == '\r' && bytes[next + 1] == '\n' ? 2 : 1;
    String named = separatorNamed();
    return new CsvText(
        bytes,
        Math.min(next, end),
        end,
        linesAbove + 1,
        named.isEmpty() ? declaredSeparator : named);
  }

  private String separatorNamed() {
    int length = Math.min(firstLineEnd() - start, MAX_SEP_LINE_BYTES);
    Matcher line = SEP_LINE.matcher(new String(bytes, start, length, UTF_8));
    return line.matches() ? line.group(1) : "";
  }

  private int firstLineEnd() {
    int at = start;
    while (at < end && bytes[at] != '\n' && bytes[at] != '\r') {
      at++;
    }
    return at;
  }
}

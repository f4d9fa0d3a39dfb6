package io.headwater.core.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.disk.ByteWriter;
import io.headwater.core.format.AlternateReadings;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.format.TextEncoding;
import io.headwater.core.format.csv.CsvTable;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.ContentType;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file, and how to read it as a {@link LookupTable}.
 *
 * @param keyColumns the names that its column of keys may have
 * @param charset for a file with no byte-order mark; null for UTF-8
 * @param decimalMark empty if the file's own numbers decide
 */
public record LookupFile(
    Path path, List<String> keyColumns, @Nullable Charset charset, String decimalMark) {
  private static final int MAX_BYTES = 4 * Sizes.MB;
  private static final int MAX_LINES = 100_000;
  private static final int MAX_COLUMNS = 200;
  private static final DecodeLimit LINE_LIMIT = new DecodeLimit(64 * Sizes.KB, MAX_BYTES, 1, 0);

  private record Line(int number, byte[] cells) {}

  /**
   * Reads the file. Blocks.
   *
   * @throws Refusal if its content is unusable, with the line and the fix
   */
  public LookupTable read() throws IOException, Refusal {
    CsvTable csv = new CsvTable(readUtf8(), keyColumns);
    List<String> columns = csv.columnNames();
    if (columns.size() > MAX_COLUMNS) {
      throw Refusal.undecodable("it has more than " + MAX_COLUMNS + " columns beside the keys");
    }
    ByteWriter out = new ByteWriter(Sizes.KB);
    out.list(columns, out::text);
    Map<String, Line> byKey = new HashMap<>();
    csv.forEach(
        decimalMark,
        LINE_LIMIT,
        (number, key, record) -> {
          Line line = new Line(number, cellsOf(record.toBytes()));
          Line earlier = byKey.putIfAbsent(key, line);
          if (earlier == null) {
            out.text(key).sized(line.cells());
          } else if (!Arrays.equals(earlier.cells(), line.cells())) {
            throw Refusal.undecodable(
                "lines %d and %d both have the key %s, with different values; keep one"
                    .formatted(earlier.number(), number, Text.quote(key)));
          }
          if (byKey.size() > MAX_LINES || out.size() > LookupTable.MAX_TOTAL_BYTES) {
            throw Refusal.undecodable(
                "it has more than %d keys, or takes more than %s once it is read"
                    .formatted(MAX_LINES, Sizes.format(LookupTable.MAX_TOTAL_BYTES)));
          }
        });
    return new LookupTable(out.toArray());
  }

  private static byte[] cellsOf(byte[] record) {
    Map<String, String> alternates = AlternateReadings.of(record);
    ByteWriter cells = new ByteWriter(record.length);
    JsonSlice.of(AlternateReadings.strip(record))
        .forEach(
            (column, value) ->
                cells
                    .text(value.isNull() ? "" : value.toString())
                    .text(alternates.getOrDefault(column, "")));
    return cells.toArray();
  }

  private byte[] readUtf8() throws IOException, Refusal {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(path)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    }
    if (bytes.length > MAX_BYTES) {
      throw Refusal.undecodable("it is larger than " + Sizes.format(MAX_BYTES));
    } else if (JsonSlice.of(bytes).startsWith(new byte[] {'P', 'K', 3, 4})) {
      throw Refusal.undecodable("it is a workbook or an archive; save the sheet as CSV UTF-8");
    }
    Charset used = TextEncoding.charsetOf(bytes, ContentType.of(List.of()), charset);
    try {
      return used.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().getBytes(UTF_8);
    } catch (CharacterCodingException e) {
      throw Refusal.undecodable(
          "it is not %s; save it as CSV UTF-8, or set charset in lookup, such as windows-1252"
              .formatted(used));
    }
  }
}

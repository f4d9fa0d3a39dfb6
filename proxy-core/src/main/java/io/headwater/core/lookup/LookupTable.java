package io.headwater.core.lookup;

import com.google.common.hash.Hashing;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.expression.FieldValue;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.text.Sizes;
import io.headwater.core.value.CellValue;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a lookup file, by their keys. Immutable.
 *
 * <p>It is searched in the form in which it is stored: a list of the columns' names, and then each
 * line's key and sized cells. A cell is the JSON of its two readings, each empty if it has none.
 */
public final class LookupTable {
  /** The bound on a config's tables together, and again on those of removed routes. */
  public static final int MAX_TOTAL_BYTES = 8 * Sizes.MB;

  /** A longer key is no number, and so matches only by its text. */
  private static final int MAX_NUMBER_CHARS = 100;

  private final byte[] bytes;
  private final String digest;
  private final List<String> columns;

  /** For each line, its key's hash in the high half and its offset in the low half. Sorted. */
  private final long[] index;

  LookupTable(byte[] bytes) {
    this.bytes = bytes;
    this.digest = Hashing.sha256().hashBytes(bytes).toString();
    ByteBuffer view = ByteBuffer.wrap(bytes);
    ByteReader in = new ByteReader(view);
    this.columns = List.copyOf(in.list(in::text));
    LongStream.Builder entries = LongStream.builder();
    while (in.hasMore()) {
      int offset = view.position();
      entries.add(firstEntryFor(valueOf(in.text())) + offset);
      in.skipSized();
    }
    this.index = entries.build().sorted().toArray();
  }

  /** Reads {@link #bytes} that were stored or imported. Returns null if they are no table. */
  public static @Nullable LookupTable decode(byte[] bytes) {
    try {
      LookupTable table = new LookupTable(bytes);
      // Cells go into rows unparsed, and an import may have forged them.
      boolean[] isSound = {Set.copyOf(table.columns).size() == table.columns.size()};
      table.forEachLine(cells -> isSound[0] &= cells.stream().allMatch(LookupTable::isScalar));
      return isSound[0] ? table : null;
    } catch (BufferUnderflowException | IllegalArgumentException | UncheckedIOException damaged) {
      return null;
    }
  }

  public byte[] bytes() {
    return bytes;
  }

  /** A hash of the content, by which a stored route names its table. */
  public String digest() {
    return digest;
  }

  /** The names of the columns beside that of the keys. */
  public List<String> columns() {
    return columns;
  }

  /**
   * The cells of the lines for a key. A line whose key is written the same is the only one. Failing
   * that, a number or a boolean finds those with its value, and 7.0 finds 7 rather than 007.
   */
  public List<List<FieldValue>> find(FieldValue key) {
    String written = key.asWritten().strip();
    boolean isTyped = !key.json().isString();
    String value = valueOf(isTyped ? key.json().toString() : written);
    List<List<FieldValue>> plain = new ArrayList<>(0);
    List<List<FieldValue>> codes = new ArrayList<>(0);
    for (ByteReader line : linesWithHashOf(valueOf(written))) {
      if (line.text().equals(written)) {
        return List.of(cells(line));
      }
    }
    for (ByteReader line : isTyped ? linesWithHashOf(value) : List.<ByteReader>of()) {
      String other = line.text();
      if (valueOf(other).equals(value)) {
        (CellValue.of(other).kind() == CellValue.Kind.CODE ? codes : plain).add(cells(line));
      }
    }
    return plain.isEmpty() ? codes : plain;
  }

  public void forEachLine(Consumer<List<FieldValue>> action) {
    for (long entry : index) {
      ByteReader line = lineAt(entry);
      line.skipSized();
      action.accept(cells(line));
    }
  }

  private List<ByteReader> linesWithHashOf(String value) {
    long first = firstEntryFor(value);
    List<ByteReader> lines = new ArrayList<>(1);
    // No line has the offset 0, so the search gives the place where that entry would be.
    for (int at = -Arrays.binarySearch(index, first) - 1;
        at < index.length && index[at] >> Integer.SIZE == first >> Integer.SIZE;
        at++) {
      lines.add(lineAt(index[at]));
    }
    return lines;
  }

  private ByteReader lineAt(long entry) {
    return new ByteReader(ByteBuffer.wrap(bytes).position((int) entry));
  }

  private List<FieldValue> cells(ByteReader line) {
    ByteReader in = new ByteReader(line.sized());
    List<FieldValue> cells = new ArrayList<>(columns.size());
    while (cells.size() < columns.size()) {
      byte[] own = in.sized();
      byte[] other = in.sized();
      cells.add(
          new FieldValue(
              own.length == 0 ? JsonSlice.NULL : JsonSlice.of(own),
              other.length == 0 ? null : JsonSlice.of(other),
              true));
    }
    return cells;
  }

  private static long firstEntryFor(String value) {
    return (long) value.hashCode() << Integer.SIZE;
  }

  /** One spelling for all keys that have the same number or boolean; any other key as it is. */
  private static String valueOf(String key) {
    CellValue cell = CellValue.of(key);
    String json = key.length() > MAX_NUMBER_CHARS ? null : cell.json(".");
    if (json == null || json.equals("null")) {
      return key;
    }
    return cell.kind() == CellValue.Kind.BOOLEAN
        ? json
        : new BigDecimal(json).stripTrailingZeros().toString();
  }

  private static boolean isScalar(FieldValue cell) {
    JsonSlice other = cell.alternate();
    return cell.json().isScalar() && (other == null || other.isScalar() || isTwoNumbers(other));
  }

  private static boolean isTwoNumbers(JsonSlice reading) {
    return reading.toString().matches("\\[[-+.\\deE]++,[-+.\\deE]++]");
  }
}

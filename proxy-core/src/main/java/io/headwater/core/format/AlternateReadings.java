package io.headwater.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The second reading of a record's cells. Text such as {@code 1,2} or {@code INF} is one thing in a
 * column of numbers and another in a column of text, and the column is not known until the record
 * is forwarded. So a record holds the likelier reading under the cell's key, and the other in a
 * first member that is no field: <code>{"hw_other_readings":{"t":"1,2"},"t":1.2}</code>. One of the
 * two is always the string as it was written. The form is stored on disk.
 */
public final class AlternateReadings {
  static final String KEY = "hw_other_readings";

  private static final byte[] PREFIX = ("{\"" + KEY + "\":{").getBytes(UTF_8);

  private static final byte[] NAME = Arrays.copyOf(PREFIX, PREFIX.length - 2);

  private AlternateReadings() {}

  /**
   * Adds a space after the brace of any JSON record that begins with this member's name. A sender's
   * member of that name is then a field like any other.
   */
  public static PayloadRecords escape(PayloadRecords sent, DecodeLimit limit) throws Refusal {
    if (!sent.anyMatch(record -> record.startsWith(NAME))) {
      return sent;
    }
    RecordBuffer escaped = new RecordBuffer(limit);
    sent.forEach(
        (from, offset, length) -> {
          JsonSlice record = new JsonSlice(from, offset, length);
          boolean clashes = record.startsWith(NAME);
          escaped.add(clashes ? JsonSlice.of("{ " + record.toString().substring(1)) : record);
        });
    return escaped;
  }

  /** The JSON of a record's alternate readings, by their cells' keys. */
  public static Map<String, String> of(byte[] record) {
    JsonSlice member = member(JsonSlice.of(record));
    if (member == null) {
      return Map.of();
    }
    Map<String, String> readings = new HashMap<>();
    member.forEach((key, value) -> readings.put(key, value.toString()));
    return readings;
  }

  /** One cell's alternate reading, or null. */
  public static @Nullable JsonSlice find(JsonSlice record, String key) {
    JsonSlice member = member(record);
    return member == null ? null : member.find(key);
  }

  /** The value at a path, or the text of its cell if that was read as a number or a boolean. */
  public static @Nullable JsonSlice asWritten(JsonSlice record, String path) {
    JsonSlice own = record.find(path);
    JsonSlice other = own == null || own.isString() ? null : find(record, path);
    return other == null ? own : other;
  }

  /** Settles the record's readings that depend on the decimal mark, if the mark is given. */
  public static byte[] applyDecimalMark(byte[] record, String decimalMark) {
    JsonSlice whole = JsonSlice.of(record);
    JsonSlice member = decimalMark.isEmpty() ? null : member(whole);
    if (member == null) {
      return record;
    }
    JsonObjectWriter settled = new JsonObjectWriter();
    member.forEach(
        (key, value) -> {
          JsonSlice chosen =
              value.isArray() ? value.find(decimalMark.equals(".") ? "0" : "1") : null;
          settled.add(key, chosen == null ? value : chosen);
        });
    return whole.replace(member, settled.finish()).toBytes();
  }

  /** The record without its alternate readings; the same array if it has none. */
  public static byte[] strip(byte[] record) {
    JsonSlice member = member(JsonSlice.of(record));
    if (member == null) {
      return record;
    }
    JsonEditor editor = new JsonEditor(record);
    editor.removeMember(1, NAME.length + 1 + member.length(), false);
    return editor.result();
  }

  private static @Nullable JsonSlice member(JsonSlice record) {
    return record.startsWith(PREFIX) ? record.find(KEY) : null;
  }
}

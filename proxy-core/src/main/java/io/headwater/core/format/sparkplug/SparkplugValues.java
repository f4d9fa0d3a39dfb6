package io.headwater.core.format.sparkplug;

import com.google.protobuf.WireFormat;
import io.headwater.core.format.DecodeLimit;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the values of Sparkplug B's metrics, properties and data sets, within a limit. */
record SparkplugValues(DecodeLimit limit) {
  static final int UNKNOWN = 0;
  static final int BOOLEAN = 11;

  private static final int INT8 = 1;
  private static final int INT16 = 2;
  private static final int INT32 = 3;
  private static final int INT64 = 4;
  private static final int DATE_TIME = 13;
  private static final int PROPERTY_IS_NULL = 2;
  private static final int PROPERTY_SET = 9;
  private static final int PROPERTY_SET_LIST = 10;
  private static final int PROPERTY_EXTENSION = 11;
  private static final int CELL_EXTENSION = 7;
  private static final int MAX_PROPERTY_DEPTH = 8;
  private static final int MAX_COLUMNS = 1000;
  private static final List<String> TYPES =
      List.of(
          ("Unknown Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 Float Double Boolean String"
                  + " DateTime Text UUID DataSet Bytes File Template PropertySet PropertySetList"
                  + " Int8Array Int16Array Int32Array Int64Array UInt8Array UInt16Array UInt32Array"
                  + " UInt64Array FloatArray DoubleArray BooleanArray StringArray DateTimeArray")
              .split(" ", -1));

  private static final List<String> METADATA =
      List.of(
          "is_multi_part content_type size seq file_name file_type md5 description".split(" ", -1));

  static String typeName(int type) {
    return type >= 0 && type < TYPES.size() ? TYPES.get(type) : Integer.toUnsignedString(type);
  }

  /**
   * A scalar, or null if there is none. All three kinds of message have an int, a long, a float, a
   * double, a boolean and a string field, in that order from {@code first} on.
   */
  @Nullable JsonSlice scalar(ProtoView message, int first, int type) throws IOException, Refusal {
    if (message.has(first)) {
      long bits = message.varint(first);
      return integer(type == INT64 ? (int) bits : bits & 0xFFFF_FFFFL, type);
    } else if (message.has(first + 1)) {
      return integer(message.varint(first + 1), type);
    } else if (message.has(first + 2)) {
      return JsonSlice.ofFloat(Float.intBitsToFloat(message.fixed32(first + 2)));
    } else if (message.has(first + 3)) {
      return JsonSlice.ofDouble(Double.longBitsToDouble(message.fixed64(first + 3)));
    } else if (message.has(first + 4)) {
      return JsonSlice.of(Boolean.toString(message.varint(first + 4) != 0));
    }
    return message.has(first + 5) ? text(message, first + 5) : null;
  }

  JsonSlice text(ProtoView message, int field) throws IOException, Refusal {
    String text = utf8(message.value(field));
    limit.requireText(0, text);
    return JsonSlice.string(text);
  }

  static String utf8(ProtoView string) throws IOException {
    if (!string.isUtf8()) {
      throw new IOException("a string is not UTF-8");
    }
    return string.text();
  }

  static JsonSlice base64(ProtoView bytes) {
    return JsonSlice.string(Base64.getEncoder().encodeToString(bytes.toArray()));
  }

  /** A MetaData as an object, with the names that its fields have in the specification. */
  JsonSlice metadata(ProtoView metadata) throws IOException, Refusal {
    JsonObjectWriter object = new JsonObjectWriter();
    for (int field = 1; field <= METADATA.size(); field++) {
      String name = METADATA.get(field - 1);
      if (metadata.has(field)) {
        object.add(
            name,
            switch (name) {
              case "is_multi_part" -> JsonSlice.of(Boolean.toString(metadata.varint(field) != 0));
              case "size", "seq" -> integer(metadata.varint(field), UNKNOWN);
              default -> text(metadata, field);
            });
      }
    }
    return object.finish();
  }

  /**
   * A PropertySet as an object. A list of sets becomes an object keyed by index.
   *
   * @param notes further members, for the values that have no column
   */
  JsonSlice properties(ProtoView set, Map<String, JsonSlice> notes) throws IOException, Refusal {
    List<String> keys = names(set, 1);
    if (keys.stream().anyMatch(notes::containsKey)) {
      throw Refusal.undecodable("a property has one of the gateway's own names, " + notes.keySet());
    }
    JsonObjectWriter object = members(set, keys, 0);
    notes.forEach(object::add);
    return object.finish();
  }

  private JsonSlice nested(ProtoView set, int depth) throws IOException, Refusal {
    if (depth > MAX_PROPERTY_DEPTH) {
      throw new IOException("properties nest deeper than " + MAX_PROPERTY_DEPTH + " levels");
    }

    return members(set, names(set, 1), depth).finish();
  }

  private JsonObjectWriter members(ProtoView set, List<String> names, int depth)
      throws IOException, Refusal {
    Iterator<String> keys = names.iterator();
    JsonObjectWriter object = new JsonObjectWriter();
    set.forEach(2, value -> add(object, next(keys), property(value, depth)));
    while (keys.hasNext()) {
      add(object, keys.next(), null);
    }
    return object;
  }

  private @Nullable JsonSlice property(ProtoView value, int depth) throws IOException, Refusal {
    if (value.varint(PROPERTY_IS_NULL) != 0) {
      return null;
    }
    if (value.has(PROPERTY_SET)) {
      return nested(value.value(PROPERTY_SET), depth + 1);
    }
    if (value.has(PROPERTY_EXTENSION)) {
      return base64(value.value(PROPERTY_EXTENSION));
    }
    if (!value.has(PROPERTY_SET_LIST)) {
      return scalar(value, 3, (int) value.varint(1));
    }
    JsonObjectWriter sets = new JsonObjectWriter();
    ProtoView.Cursor list = value.value(PROPERTY_SET_LIST).fields();
    for (int index = 0; list.next(1); index++) {
      add(sets, Integer.toString(index), nested(list.value(), depth + 1));
    }
    return sets.finish();
  }

  private void add(JsonObjectWriter object, String key, @Nullable JsonSlice value) throws Refusal {
    JsonSlice written = Objects.requireNonNullElse(value, JsonSlice.NULL);
    limit.requireText((long) object.length() + written.length(), key);
    object.add(key, written);
  }

  /** A DataSet as an array with an object for each row. */
  JsonSlice dataSet(ProtoView set) throws IOException, Refusal {
    List<String> columns = names(set, 2);
    List<Integer> types = new ArrayList<>();
    set.forEachNumber(
        3,
        WireFormat.WIRETYPE_VARINT,
        type -> {
          if (types.size() < columns.size()) {
            types.add((int) type);
          }
        });
    BoundedJsonArray rows = new BoundedJsonArray("a data set", limit);
    set.forEach(4, row -> rows.add(dataSetRow(row, columns.iterator(), types.iterator())));
    return rows.finish();
  }

  private JsonSlice dataSetRow(ProtoView cells, Iterator<String> columns, Iterator<Integer> types)
      throws IOException, Refusal {
    JsonObjectWriter row = new JsonObjectWriter();
    for (ProtoView.Cursor cursor = cells.fields(); cursor.next(1); ) {
      ProtoView cell = cursor.value();
      JsonSlice value = scalar(cell, 1, next(types));
      boolean isExtension = cell.has(CELL_EXTENSION);
      add(row, next(columns), isExtension ? base64(cell.value(CELL_EXTENSION)) : value);
    }
    return row.finish();
  }

  /** Signed numbers travel in unsigned fields, widened by some senders and not by others. */
  private static JsonSlice integer(long bits, int type) {
    return switch (type) {
      case INT8 -> JsonSlice.ofLong(bits >>> Byte.SIZE == 0 ? (byte) bits : (int) bits);
      case INT16 -> JsonSlice.ofLong(bits >>> Short.SIZE == 0 ? (short) bits : (int) bits);
      case INT32 -> JsonSlice.ofLong(bits >>> Integer.SIZE == 0 ? (int) bits : bits);
      case INT64, DATE_TIME -> JsonSlice.ofLong(bits);
      default -> JsonSlice.of(Long.toUnsignedString(bits));
    };
  }

  private static List<String> names(ProtoView message, int field) throws IOException {
    Set<String> names = new LinkedHashSet<>();
    for (ProtoView.Cursor cursor = message.fields(); cursor.next(field); ) {
      if (!names.add(utf8(cursor.value())) || names.size() > MAX_COLUMNS) {
        throw new IOException("a set has a name twice, or more than " + MAX_COLUMNS);
      }
    }
    return List.copyOf(names);
  }

  private static <T> T next(Iterator<T> described) throws IOException {
    if (!described.hasNext()) {
      throw new IOException("a set has more values than names and types");
    }
    return described.next();
  }

  /** A JSON array that must fit one record: a data set's rows, or a template's members. */
  static final class BoundedJsonArray {
    private final ByteArrayOutputStream array = new ByteArrayOutputStream();
    private final String what;
    private final DecodeLimit limit;

    BoundedJsonArray(String what, DecodeLimit limit) {
      this.what = what;
      this.limit = limit;
      array.write('[');
    }

    void add(JsonSlice element) throws Refusal {
      if (array.size() > 1) {
        array.write(',');
      }
      element.writeTo(array);
      limit.requireTotal(array.size());
      limit.requireFits(what, array.size());
    }

    JsonSlice finish() {
      array.write(']');
      return JsonSlice.of(array.toByteArray());
    }
  }
}

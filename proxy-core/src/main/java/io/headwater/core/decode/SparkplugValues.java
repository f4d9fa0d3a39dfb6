package io.headwater.core.decode;

import io.headwater.core.model.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the values of Sparkplug B's metrics, properties and data sets. */
final class SparkplugValues {
  static final int UNKNOWN = 0;
  static final int BOOLEAN = 11;

  private static final int INT8 = 1;
  private static final int INT16 = 2;
  private static final int INT32 = 3;
  private static final int INT64 = 4;
  private static final int PROPERTY_IS_NULL = 2;
  private static final int PROPERTY_SET = 9;
  private static final int PROPERTY_SET_LIST = 10;
  private static final int MAX_PROPERTY_DEPTH = 8;
  private static final int MAX_COLUMNS = 1000;
  private static final List<String> TYPES =
      List.of(
          ("Unknown Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 Float Double Boolean String"
                  + " DateTime Text UUID DataSet Bytes File Template PropertySet PropertySetList"
                  + " Int8Array Int16Array Int32Array Int64Array UInt8Array UInt16Array UInt32Array"
                  + " UInt64Array FloatArray DoubleArray BooleanArray StringArray DateTimeArray")
              .split(" ", -1));

  private SparkplugValues() {}

  static String typeName(int type) {
    return type >= 0 && type < TYPES.size() ? TYPES.get(type) : Integer.toUnsignedString(type);
  }

  /**
   * A scalar, or null if there is none. All three kinds of message have an int, a long, a float, a
   * double, a boolean and a string field, in that order from {@code first} on.
   */
  static @Nullable JsonSlice scalar(ProtoMessage message, int first, int type, Room room)
      throws IOException, Refusal {
    if (message.has(first)) {
      long bits = message.varint(first);
      return integer(type == INT64 ? (int) bits : bits & 0xFFFF_FFFFL, type);
    } else if (message.has(first + 1)) {
      return integer(message.varint(first + 1), type);
    } else if (message.has(first + 2)) {
      return Scalars.ofFloat(message.asFloat(first + 2));
    } else if (message.has(first + 3)) {
      return Scalars.ofDouble(message.asDouble(first + 3));
    } else if (message.has(first + 4)) {
      return JsonSlice.of(Boolean.toString(message.varint(first + 4) != 0));
    }
    if (!message.has(first + 5)) {
      return null;
    }
    String text = message.text(first + 5);
    room.requireText(0, text);
    return Scalars.string(text);
  }

  /** A PropertySet as an object. A list of sets becomes an object keyed by index. */
  static JsonSlice properties(ProtoMessage set, int depth, Room room) throws IOException, Refusal {
    if (depth > MAX_PROPERTY_DEPTH) {
      throw new IOException("properties nest deeper than " + MAX_PROPERTY_DEPTH + " levels");
    }
    Iterator<String> keys = names(set, 1).iterator();
    JsonObjectWriter object = new JsonObjectWriter();
    set.forEach(
        2, value -> add(object, next(keys), property(new ProtoMessage(value), depth, room), room));
    return object.finish();
  }

  private static @Nullable JsonSlice property(ProtoMessage value, int depth, Room room)
      throws IOException, Refusal {
    if (value.varint(PROPERTY_IS_NULL) != 0) {
      return null;
    }
    if (value.has(PROPERTY_SET)) {
      return properties(new ProtoMessage(value.bytes(PROPERTY_SET)), depth + 1, room);
    }
    if (!value.has(PROPERTY_SET_LIST)) {
      return scalar(value, 3, (int) value.varint(1), room);
    }
    JsonObjectWriter sets = new JsonObjectWriter();
    Iterator<String> indexes = Stream.iterate(0, i -> i + 1).map(String::valueOf).iterator();
    new ProtoMessage(value.bytes(PROPERTY_SET_LIST))
        .forEach(
            1,
            set ->
                add(
                    sets,
                    indexes.next(),
                    properties(new ProtoMessage(set), depth + 1, room),
                    room));
    return sets.finish();
  }

  private static void add(JsonObjectWriter object, String key, @Nullable JsonSlice value, Room room)
      throws Refusal {
    JsonSlice written = Objects.requireNonNullElse(value, Scalars.NULL);
    room.requireText((long) object.length() + written.length(), key);
    object.add(key, written);
  }

  /** A DataSet as an array with an object for each row. */
  static JsonSlice dataSet(ProtoMessage set, Room room) throws IOException, Refusal {
    List<String> columns = names(set, 2);
    List<Integer> types = set.integers(3, columns.size());
    ByteArrayOutputStream array = new ByteArrayOutputStream();
    array.write('[');
    set.forEach(
        4,
        encoded -> {
          Iterator<String> column = columns.iterator();
          Iterator<Integer> type = types.iterator();
          JsonObjectWriter row = new JsonObjectWriter();
          new ProtoMessage(encoded)
              .forEach(
                  1,
                  element -> {
                    JsonSlice value = scalar(new ProtoMessage(element), 1, next(type), room);
                    add(row, next(column), value, room);
                  });
          if (array.size() > 1) {
            array.write(',');
          }
          row.finish().writeTo(array);
          room.requireTotal(array.size());
          if (array.size() > room.recordBytes()) {
            throw Refusals.tooLarge("a data set", array.size(), room.recordBytes());
          }
        });
    array.write(']');
    return JsonSlice.of(array.toByteArray());
  }

  /** Signed numbers travel in unsigned fields, widened by some senders and not by others. */
  private static JsonSlice integer(long bits, int type) {
    return switch (type) {
      case INT8 -> Scalars.ofLong(bits >>> Byte.SIZE == 0 ? (byte) bits : (int) bits);
      case INT16 -> Scalars.ofLong(bits >>> Short.SIZE == 0 ? (short) bits : (int) bits);
      case INT32 -> Scalars.ofLong(bits >>> Integer.SIZE == 0 ? (int) bits : bits);
      case INT64 -> Scalars.ofLong(bits);
      default -> JsonSlice.of(Long.toUnsignedString(bits));
    };
  }

  private static List<String> names(ProtoMessage message, int field) throws IOException, Refusal {
    Set<String> names = new LinkedHashSet<>();
    message.forEach(
        field,
        name -> {
          if (!names.add(ProtoMessage.text(name)) || names.size() > MAX_COLUMNS) {
            throw new IOException("a set has a name twice, or more than " + MAX_COLUMNS);
          }
        });
    return List.copyOf(names);
  }

  private static <T> T next(Iterator<T> described) throws IOException {
    if (!described.hasNext()) {
      throw new IOException("a set has more values than names and types");
    }
    return described.next();
  }
}

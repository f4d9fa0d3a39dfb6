package io.headwater.grpc.arrow;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.fasterxml.jackson.core.JsonParser;
import io.headwater.core.arrow.VariantTypes;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.JsonText;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Writes one binary Variant as JSON. A read outside its bytes throws, and marks it as damaged. */
final class VariantToJson {
  private static final int MAX_SCALE = 38;

  private final ByteBuffer metadata;
  private final JsonBuffer out;
  private final int keyOffsetWidth;
  private final int keys;

  private VariantToJson(ByteBuffer metadata, JsonBuffer out) {
    this.metadata = metadata;
    this.out = out;
    require((metadata.get(0) & 0x0F) == VariantTypes.VERSION);
    this.keyOffsetWidth = ((metadata.get(0) >> 6) & 3) + 1;
    this.keys = unsigned(metadata, 1, keyOffsetWidth);
    require(keys < metadata.limit() / keyOffsetWidth);
  }

  static void write(ByteBuffer metadata, ByteBuffer value, JsonBuffer out) {
    int start = out.size();
    try {
      new VariantToJson(metadata, out).value(value, 0);
    } catch (IndexOutOfBoundsException | IllegalArgumentException damaged) {
      out.takeFrom(start, 0);
      out.fault("a VARIANT that is damaged or nests too deeply", "variant(");
      out.base64(metadata);
      out.add(',');
      out.base64(value);
      out.add(')');
      return;
    }
    if (out.at(start) == 'n' || out.at(start) == '"') {
      // Fitting takes null for no value, and a string of JSON text for that JSON. Quoted once more,
      // both keep their meaning.
      byte[] json = out.takeFrom(start, Integer.MAX_VALUE);
      if (json[0] == 'n' || holdsJson(json)) {
        out.string(ByteBuffer.wrap(json));
      } else {
        out.add(json);
      }
    }
  }

  private static boolean holdsJson(byte[] string) {
    try (JsonParser parser = JsonParsers.CHECKED.createParser(string)) {
      return JsonText.isJson(parser.nextTextValue());
    } catch (IOException notUtf8) {
      return false;
    }
  }

  private void value(ByteBuffer bytes, int depth) {
    require(depth < ArrowSchema.MAX_DEPTH);
    int first = bytes.get(0) & 0xFF;
    switch (first & 3) {
      case VariantTypes.PRIMITIVE -> primitive(first, bytes.order(LITTLE_ENDIAN));
      case VariantTypes.SHORT_STRING -> out.string(bytes.slice(1, first >> 2));
      default -> container(first, bytes, depth);
    }
  }

  /** Reads a count, an object's key ids, the offsets with their end, and then the values. */
  private void container(int first, ByteBuffer bytes, int depth) {
    boolean isObject = (first & 3) == VariantTypes.OBJECT;
    int large = isObject ? VariantTypes.LARGE_OBJECT : VariantTypes.LARGE_ARRAY;
    int countWidth = (first & large) == 0 ? 1 : Integer.BYTES;
    int offsetWidth = ((first >> 2) & 3) + 1;
    int idWidth = isObject ? ((first >> 4) & 3) + 1 : 0;
    int count = unsigned(bytes, 1, countWidth);
    require(count < bytes.limit() / (offsetWidth + idWidth) + 1);
    int ids = 1 + countWidth;
    int offsets = ids + count * idWidth;
    int values = offsets + (count + 1) * offsetWidth;
    int length = unsigned(bytes, values - offsetWidth, offsetWidth);
    out.add(isObject ? '{' : '[');
    for (int i = 0; i < count; i++) {
      if (i > 0) {
        out.add(',');
      }
      if (isObject) {
        out.string(key(unsigned(bytes, ids + i * idWidth, idWidth)));
        out.add(':');
      }
      int offset = unsigned(bytes, offsets + i * offsetWidth, offsetWidth);
      value(bytes.slice(values + offset, length - offset), depth + 1);
    }
    out.add(isObject ? '}' : ']');
  }

  private ByteBuffer key(int id) {
    require(id < keys);
    int start = unsigned(metadata, 1 + (id + 1) * keyOffsetWidth, keyOffsetWidth);
    int end = unsigned(metadata, 1 + (id + 2) * keyOffsetWidth, keyOffsetWidth);
    return metadata.slice(1 + (keys + 2) * keyOffsetWidth + start, end - start);
  }

  private void primitive(int type, ByteBuffer bytes) {
    switch (type) {
      case VariantTypes.NULL -> out.ascii("null");
      case VariantTypes.TRUE -> out.ascii("true");
      case VariantTypes.FALSE -> out.ascii("false");
      case VariantTypes.INT8 -> out.number(bytes.get(1));
      case VariantTypes.INT16 -> out.number(bytes.getShort(1));
      case VariantTypes.INT32 -> out.number(bytes.getInt(1));
      case VariantTypes.INT64 -> out.number(bytes.getLong(1));
      case VariantTypes.FLOAT -> Scalars.single(bytes.getFloat(1), out);
      case VariantTypes.DOUBLE -> Scalars.real(bytes.getDouble(1), out);
      case VariantTypes.DECIMAL4 -> decimal(bytes, 4);
      case VariantTypes.DECIMAL8 -> decimal(bytes, 8);
      case VariantTypes.DECIMAL16 -> decimal(bytes, 16);
      case VariantTypes.DATE -> Scalars.date(bytes.getInt(1), out);
      case VariantTypes.TIME -> Scalars.timeOfDay(bytes.getLong(1), Scalars.MICROS, out);
      case VariantTypes.TIMESTAMP, VariantTypes.TIMESTAMP_NTZ ->
          Scalars.timestamp(bytes.getLong(1), Scalars.MICROS, type == VariantTypes.TIMESTAMP, out);
      case VariantTypes.TIMESTAMP_NANOS, VariantTypes.TIMESTAMP_NTZ_NANOS ->
          Scalars.timestamp(
              bytes.getLong(1), Scalars.NANOS, type == VariantTypes.TIMESTAMP_NANOS, out);
      case VariantTypes.BINARY -> out.base64(bytes.slice(5, bytes.getInt(1)));
      case VariantTypes.STRING -> out.string(bytes.slice(5, bytes.getInt(1)));
      case VariantTypes.UUID ->
          out.quoted(new UUID(bytes.order(BIG_ENDIAN).getLong(1), bytes.getLong(9)).toString());
      default -> require(false);
    }
  }

  private void decimal(ByteBuffer bytes, int width) {
    int scale = bytes.get(1) & 0xFF;
    require(scale <= MAX_SCALE);
    Scalars.decimal(bytes, 2, width, scale, out);
  }

  private static int unsigned(ByteBuffer bytes, int at, int width) {
    int number = 0;
    for (int i = 0; i < width; i++) {
      number |= (bytes.get(at + i) & 0xFF) << (Byte.SIZE * i);
    }
    require(number >= 0);
    return number;
  }

  private static void require(boolean isSound) {
    if (!isSound) {
      throw new IllegalArgumentException();
    }
  }
}

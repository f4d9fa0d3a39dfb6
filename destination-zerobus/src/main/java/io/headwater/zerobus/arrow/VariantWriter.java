package io.headwater.zerobus.arrow;

import static io.headwater.core.arrow.VariantTypes.ARRAY;
import static io.headwater.core.arrow.VariantTypes.FALSE;
import static io.headwater.core.arrow.VariantTypes.LARGE_ARRAY;
import static io.headwater.core.arrow.VariantTypes.LARGE_OBJECT;
import static io.headwater.core.arrow.VariantTypes.NULL;
import static io.headwater.core.arrow.VariantTypes.OBJECT;
import static io.headwater.core.arrow.VariantTypes.SHORT_STRING;
import static io.headwater.core.arrow.VariantTypes.STRING;
import static io.headwater.core.arrow.VariantTypes.TRUE;
import static io.headwater.core.arrow.VariantTypes.VERSION;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.JsonParsers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Writes one JSON value in Parquet's Variant encoding, version 1. */
final class VariantWriter {
  /** The deepest nesting: each level takes stack, and moves the bytes within it once more. */
  private static final int MAX_DEPTH = 100;

  /** The most distinct keys, since each takes far more heap than its text. */
  private static final int MAX_KEYS = 20_000;

  private static final int MAX_SHORT_STRING = 63;
  private static final int MAX_SMALL_COUNT = 255;

  private final ColumnPart part;
  private final JsonParser parser;
  private final LittleEndianBuffer value = new LittleEndianBuffer();
  private final Map<String, Integer> ids = new HashMap<>();
  private final List<byte[]> keys = new ArrayList<>();

  record Variant(LittleEndianBuffer metadata, LittleEndianBuffer value) {}

  private record Member(int id, byte[] key, int offset) {}

  private VariantWriter(ColumnPart part, JsonParser parser) {
    this.part = part;
    this.parser = parser;
  }

  static Variant fromJson(ColumnPart part, byte[] json, int start, int length)
      throws NotEncodableException {
    try (JsonParser parser = JsonParsers.CHECKED.createParser(json, start, length)) {
      VariantWriter writer = new VariantWriter(part, parser);
      if (parser.nextToken() == null) {
        throw notJson(part);
      }
      writer.writeValue(0);
      if (parser.nextToken() != null) {
        throw notJson(part);
      }
      return new Variant(writer.metadata(), writer.value);
    } catch (IOException e) {
      throw notJson(part);
    }
  }

  private static NotEncodableException notJson(ColumnPart part) {
    return part.rowHas("text for it that is not one JSON value");
  }

  private void writeValue(int depth) throws IOException, NotEncodableException {
    if (depth > MAX_DEPTH) {
      throw part.rowHas("a value for it with more than " + MAX_DEPTH + " levels");
    }
    MessageSize.requireRowOf(value.size());
    switch (parser.currentToken()) {
      case VALUE_NULL -> value.add(NULL, 1);
      case VALUE_TRUE -> value.add(TRUE, 1);
      case VALUE_FALSE -> value.add(FALSE, 1);
      case VALUE_STRING -> writeString(part.utf8(parser.getText()));
      case START_OBJECT -> writeObject(depth);
      case START_ARRAY -> writeArray(depth);
      default -> {
        if (!VariantNumbers.write(parser.getText(), value)) {
          throw part.rowHas("a number in it that a Variant cannot hold exactly");
        }
      }
    }
  }

  private void writeString(byte[] text) {
    if (text.length <= MAX_SHORT_STRING) {
      value.add(SHORT_STRING | (text.length << 2), 1);
    } else {
      value.add(STRING, 1).add(text.length, Integer.BYTES);
    }
    value.add(text, 0, text.length);
  }

  private void writeArray(int depth) throws IOException, NotEncodableException {
    int start = value.size();
    IntStream.Builder offsets = IntStream.builder();
    int count = 0;
    for (; parser.nextToken() != JsonToken.END_ARRAY; count++) {
      offsets.add(value.size() - start);
      writeValue(depth + 1);
    }
    int length = value.size() - start;
    int width = widthOf(length);
    LittleEndianBuffer header = header(ARRAY | ((width - 1) << 2), LARGE_ARRAY, count);
    offsets.add(length).build().forEachOrdered(offset -> header.add(offset, width));
    value.insert(start, header);
  }

  /** Readers search an object by its keys, so its header lists them in the order of their bytes. */
  private void writeObject(int depth) throws IOException, NotEncodableException {
    int start = value.size();
    List<Member> members = new ArrayList<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      int id = idOf(parser.currentName());
      members.add(new Member(id, keys.get(id), value.size() - start));
      parser.nextToken();
      writeValue(depth + 1);
    }
    members.sort((one, other) -> Arrays.compareUnsigned(one.key(), other.key()));
    int length = value.size() - start;
    int width = widthOf(length);
    int idWidth = widthOf(keys.size());
    LittleEndianBuffer header =
        header(OBJECT | ((width - 1) << 2) | ((idWidth - 1) << 4), LARGE_OBJECT, members.size());
    int previous = -1;
    for (Member member : members) {
      if (member.id() == previous) {
        throw part.rowHas("an object in it with a key twice");
      }
      previous = member.id();
      header.add(member.id(), idWidth);
    }
    members.forEach(member -> header.add(member.offset(), width));
    value.insert(start, header.add(length, width));
  }

  private static LittleEndianBuffer header(int firstByte, int largeFlag, int count) {
    return count > MAX_SMALL_COUNT
        ? new LittleEndianBuffer().add(firstByte | largeFlag, 1).add(count, Integer.BYTES)
        : new LittleEndianBuffer().add(firstByte, 1).add(count, 1);
  }

  private int idOf(String key) throws NotEncodableException {
    Integer known = ids.putIfAbsent(key, keys.size());
    if (known != null) {
      return known;
    }
    if (keys.size() == MAX_KEYS) {
      throw part.rowHas("a value for it with more than " + MAX_KEYS + " different keys");
    }
    keys.add(part.utf8(key));
    return keys.size() - 1;
  }

  /** The Variant's metadata: the keys in the order of their ids, not marked as sorted. */
  private LittleEndianBuffer metadata() {
    int length = 0;
    for (byte[] key : keys) {
      length += key.length;
    }
    int width = widthOf(Math.max(length, keys.size()));
    LittleEndianBuffer metadata =
        new LittleEndianBuffer().add(VERSION | ((width - 1) << 6), 1).add(keys.size(), width);
    int offset = 0;
    for (byte[] key : keys) {
      metadata.add(offset, width);
      offset += key.length;
    }
    metadata.add(length, width);
    keys.forEach(key -> metadata.add(key, 0, key.length));
    return metadata;
  }

  /** The bytes that an unsigned integer needs. */
  private static int widthOf(int number) {
    return Integer.BYTES - Integer.numberOfLeadingZeros(number | 1) / Byte.SIZE;
  }
}

package io.headwater.zerobus.arrow;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.PlainJson.Kind;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** Values of any length. Offsets say where each slot's bytes or elements start and end. */
abstract class VariableSizeBuilder extends ColumnBuilder {
  private final LittleEndianBuffer offsets = new LittleEndianBuffer();
  private final int offsetWidth;
  private int end;

  VariableSizeBuilder(ColumnPart part, int offsetWidth) {
    super(part);
    this.offsetWidth = offsetWidth;
    offsets.add(0, offsetWidth);
  }

  /** An offset, and a byte for the slot's bit in the validity bitmap. */
  @Override
  final int slotBytes() {
    return offsetWidth + 1;
  }

  /** The builder for an array's elements or a map's values. */
  final ColumnBuilder elementsOf(ColumnType type) throws NotEncodableException {
    if (type instanceof ColumnType.ArrayOf || type instanceof ColumnType.MapOf) {
      throw part.refusal("and Zerobus takes no array or map directly inside one as Arrow");
    }
    return ColumnBuilder.of(part.within("[]", type));
  }

  final void endSlotAt(int newEnd) {
    end = newEnd;
    offsets.add(end, offsetWidth);
  }

  @Override
  final void addFillers(int count) {
    offsets.repeat(end, offsetWidth, count);
  }

  @Override
  final void writeValues(int slots, RecordBatchWriter writer) {
    writer.buffer(offsets.array(), (slots + 1) * offsetWidth);
    writeContent(offsets.intAt(slots * offsetWidth), writer);
  }

  /** Writes the first bytes or elements, which the offsets point into. */
  abstract void writeContent(int count, RecordBatchWriter writer);

  /** STRING, and BINARY, which fitting has made standard base64. */
  static final class BytesBuilder extends VariableSizeBuilder {
    private final LittleEndianBuffer data = new LittleEndianBuffer();

    BytesBuilder(ColumnPart part) {
      super(part, Long.BYTES);
    }

    @Override
    void addScalar(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
      requireType(kind == Kind.TEXT);
      if (part.type() == Scalar.STRING) {
        part.size().add(end - start);
        addUncounted(text, start, end - start);
        return;
      }
      try {
        byte[] decoded = Base64.getDecoder().decode(Arrays.copyOfRange(text, start, end));
        part.size().add(decoded.length);
        addUncounted(decoded, 0, decoded.length);
      } catch (IllegalArgumentException e) {
        throw part.rowHas("text for it that is not base64");
      }
    }

    /** Fills the next slot with bytes whose size the caller has counted. */
    void addUncounted(byte[] bytes, int start, int length) {
      endSlotAt(data.add(bytes, start, length).size());
    }

    @Override
    void writeContent(int count, RecordBatchWriter writer) {
      writer.buffer(data.array(), count);
    }
  }

  /** ARRAY, as offsets into one array of all the elements. */
  static final class ListBuilder extends VariableSizeBuilder {
    private final ColumnBuilder elements;
    private final int elementBytes;

    ListBuilder(ColumnPart part, ColumnType element) throws NotEncodableException {
      super(part, Integer.BYTES);
      elements = elementsOf(element);
      elementBytes = elements.slotBytes();
    }

    @Override
    void addNested(JsonParser parser) throws IOException, NotEncodableException {
      requireType(parser.isExpectedStartArrayToken());
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        part.size().add(elementBytes);
        elements.append(parser);
      }
      endSlotAt(elements.length());
    }

    @Override
    void writeContent(int count, RecordBatchWriter writer) {
      elements.write(count, writer);
    }
  }

  /** MAP, as offsets into one array of all the keys and one of all the values. */
  static final class MapBuilder extends VariableSizeBuilder {
    private static final Set<Scalar> NOT_KEYS =
        Set.of(Scalar.FLOAT, Scalar.DOUBLE, Scalar.BINARY, Scalar.VARIANT);

    // The forms in which fitting writes a key. No two of them have the same value.
    private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d*");
    private static final Pattern BOOLEAN = Pattern.compile("true|false");

    private final ColumnBuilder keys;
    private final ColumnBuilder values;
    private final int entryBytes;

    MapBuilder(ColumnPart part, ColumnType.MapOf map) throws NotEncodableException {
      super(part, Integer.BYTES);
      if (!(map.key() instanceof Scalar key) || NOT_KEYS.contains(key)) {
        throw part.refusal("and Zerobus takes no map with such keys as Arrow");
      }
      keys = ColumnBuilder.of(part.within("[key]", key));
      values = elementsOf(map.value());
      entryBytes = keys.slotBytes() + values.slotBytes();
    }

    @Override
    void addNested(JsonParser parser) throws IOException, NotEncodableException {
      requireType(parser.isExpectedStartObjectToken());
      Set<String> earlier = new HashSet<>();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String key = parser.currentName();
        if (!earlier.add(key)) {
          throw part.rowHas("a key twice in it");
        }
        part.size().add(entryBytes);
        keys.append(kindOf(key), key);
        parser.nextToken();
        values.append(parser);
      }
      endSlotAt(keys.length());
    }

    private Kind kindOf(String key) {
      if (keys.part.type() == Scalar.STRING) {
        return Kind.TEXT;
      } else if (INTEGER.matcher(key).matches()) {
        return Kind.WHOLE_NUMBER;
      }
      return BOOLEAN.matcher(key).matches() ? Kind.BOOLEAN : Kind.TEXT;
    }

    @Override
    void writeContent(int count, RecordBatchWriter writer) {
      writer.nodeWithoutNulls(count);
      keys.write(count, writer);
      values.write(count, writer);
    }
  }
}

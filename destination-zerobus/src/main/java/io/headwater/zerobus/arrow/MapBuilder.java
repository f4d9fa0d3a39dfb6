package io.headwater.zerobus.arrow;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.PlainJson.Kind;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/** MAP, as offsets into one array of all the keys and one of all the values. */
final class MapBuilder extends VariableSizeBuilder {
  private static final Set<Scalar> NOT_KEYS =
      Set.of(Scalar.FLOAT, Scalar.DOUBLE, Scalar.BINARY, Scalar.VARIANT);

  // The forms in which fitting writes a key. No two of them have the same value.
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d*");
  private static final Pattern BOOLEAN = Pattern.compile("true|false");

  private final ColumnBuilder keys;
  private final ColumnBuilder values;
  private final int entryBytes;

  MapBuilder(ColumnPart part, boolean nullable, ColumnType.MapOf map, MessageSize size)
      throws NotEncodableException {
    super(part, nullable, Integer.BYTES, size);
    if (!(map.key() instanceof Scalar key) || NOT_KEYS.contains(key)) {
      throw part.refusal("and Zerobus takes no map with such keys as Arrow");
    }
    keys = ColumnBuilder.of(new ColumnPart(part.path() + "[key]", map.key()), false, size);
    values = elementsOf(map.value());
    entryBytes = keys.slotBytes() + values.slotBytes();
  }

  @Override
  void addNested(JsonParser parser) throws IOException, NotEncodableException {
    if (!parser.isExpectedStartObjectToken()) {
      throw part.wrongType();
    }
    Set<String> earlier = new HashSet<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String key = parser.currentName();
      if (!earlier.add(key)) {
        throw part.rowHas("a key twice in it");
      }
      size.add(entryBytes);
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

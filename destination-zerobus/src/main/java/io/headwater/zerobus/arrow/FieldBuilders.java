package io.headwater.zerobus.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.PlainJson;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The builders for a table's columns or a struct's fields. It hands each member of a JSON object to
 * its builder.
 */
final class FieldBuilders {
  private final String prefix;
  private final ColumnType.Struct struct;
  private final ColumnBuilder[] builders;
  private final byte[][] names;
  private final int[] required;

  /** By position, the field that followed it last time: a sender keeps to one order. */
  private final int[] successors;

  private int previous;

  FieldBuilders(String prefix, ColumnType.Struct struct, Predicate<Column> isSent, MessageSize size)
      throws NotEncodableException {
    this.prefix = prefix;
    this.struct = struct;
    int count = struct.fields().size();
    builders = new ColumnBuilder[count];
    names = new byte[count][];
    successors = new int[count];
    required = struct.required().stream().mapToInt(Integer::intValue).toArray();
    for (int i = 0; i < count; i++) {
      Column field = struct.fields().get(i);
      ColumnPart part = new ColumnPart(prefix + field.name(), field.type());
      builders[i] =
          isSent.test(field)
              ? ColumnBuilder.of(part, field.nullable(), size)
              : new OmittedColumn(part);
      names[i] = field.name().getBytes(UTF_8);
    }
  }

  int slotBytes() {
    return Stream.of(builders).mapToInt(ColumnBuilder::slotBytes).sum();
  }

  /** Takes a member that holds no object or array. */
  void append(int slot, PlainJson member, byte[] json) throws NotEncodableException {
    int position = successors[previous];
    if (!member.hasKey(names[position])) {
      position = positionOf(member.key());
      successors[previous] = position;
    }
    previous = position;
    ColumnBuilder builder = builders[position];
    builder.moveTo(slot);
    PlainJson.Kind kind = member.kind();
    if (kind == PlainJson.Kind.NULL) {
      builder.appendNull();
    } else {
      int quote = kind == PlainJson.Kind.TEXT ? 1 : 0;
      builder.append(kind, json, member.valueStart() + quote, member.valueEnd() - quote);
    }
  }

  /** Takes the members that are left in the parser's object. */
  void appendMembers(int slot, JsonParser parser) throws IOException, NotEncodableException {
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      ColumnBuilder builder = builders[positionOf(parser.currentName())];
      builder.moveTo(slot);
      if (parser.nextToken() == JsonToken.VALUE_NULL) {
        builder.appendNull();
      } else {
        builder.append(parser);
      }
    }
  }

  void requireNotNull(int slot) throws NotEncodableException {
    for (int position : required) {
      if (builders[position].length() <= slot) {
        throw builders[position].missingValue();
      }
    }
  }

  void write(int slots, RecordBatchWriter writer) {
    for (ColumnBuilder builder : builders) {
      builder.write(slots, writer);
    }
  }

  /** Fitting gives a field its column's spelling, so any other is one that it left to Zerobus. */
  private int positionOf(String name) throws NotEncodableException {
    int position = struct.positionOf(name);
    if (position < 0 || !struct.fields().get(position).name().equals(name)) {
      throw new NotEncodableException(
          "the table has no column for a row's field " + Text.quote(prefix + name));
    }
    return position;
  }
}

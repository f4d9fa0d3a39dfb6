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

/** A STRUCT or a whole row. It hands each member of a JSON object to that field's builder. */
final class StructBuilder extends ColumnBuilder {
  private final String prefix;
  private final ColumnType.Struct struct;
  private final ColumnBuilder[] builders;
  private final byte[][] names;
  private final int[] required;

  /** For each field, the field that followed it last time, since a sender keeps to one order. */
  private final int[] successors;

  private int previous;

  StructBuilder(ColumnPart part, String prefix, Predicate<Column> isSent)
      throws NotEncodableException {
    super(part);
    this.prefix = prefix;
    struct = (ColumnType.Struct) part.type();
    int count = struct.fields().size();
    builders = new ColumnBuilder[count];
    names = new byte[count][];
    successors = new int[count];
    required = struct.required().stream().mapToInt(Integer::intValue).toArray();
    for (int i = 0; i < count; i++) {
      Column field = struct.fields().get(i);
      ColumnPart child =
          new ColumnPart(prefix + field.name(), field.type(), field.nullable(), part.size());
      builders[i] = isSent.test(field) ? of(child) : new Omitted(child);
      names[i] = field.name().getBytes(UTF_8);
    }
  }

  @Override
  int slotBytes() {
    return fieldBytes() + 1;
  }

  /** The most bytes that one null in each field takes. */
  int fieldBytes() {
    return Stream.of(builders).mapToInt(ColumnBuilder::slotBytes).sum();
  }

  @Override
  void addNested(JsonParser parser) throws IOException, NotEncodableException {
    requireType(parser.isExpectedStartObjectToken());
    appendMembers(length(), parser);
    requireNotNull(length());
  }

  /** Takes a member that holds no object or array. */
  void appendMember(int slot, PlainJson member, byte[] json) throws NotEncodableException {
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

  @Override
  void writeValues(int slots, RecordBatchWriter writer) {
    for (ColumnBuilder builder : builders) {
      builder.write(slots, writer);
    }
  }

  /** A field's position. Fitting spells a field as its column, so other spellings are refused. */
  private int positionOf(String name) throws NotEncodableException {
    int position = struct.positionOf(name);
    if (position < 0 || !struct.fields().get(position).name().equals(name)) {
      throw new NotEncodableException(
          "the table has no column for a row's field " + Text.quote(prefix + name));
    }
    return position;
  }

  /** A nullable column that the stream's schema leaves out. It takes only nulls. */
  private static final class Omitted extends ColumnBuilder {
    Omitted(ColumnPart part) {
      super(part);
    }

    @Override
    int slotBytes() {
      return 0;
    }

    /** Refuses a value. Except for the rescue column, a wider encoder is offered instead. */
    @Override
    NotEncodableException wrongType() {
      return part.rowHas("a value for it although it is the rescue column");
    }

    @Override
    void write(int slots, RecordBatchWriter writer) {}

    @Override
    void writeValues(int slots, RecordBatchWriter writer) {}
  }
}

package io.headwater.zerobus.arrow;

import com.fasterxml.jackson.core.JsonParser;
import io.headwater.core.json.PlainJson.Kind;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.zerobus.arrow.FixedWidthBuilder.FloatingBuilder;
import io.headwater.zerobus.arrow.FixedWidthBuilder.IntegerBuilder;
import io.headwater.zerobus.arrow.VariableSizeBuilder.BytesBuilder;
import io.headwater.zerobus.arrow.VariableSizeBuilder.ListBuilder;
import io.headwater.zerobus.arrow.VariableSizeBuilder.MapBuilder;
import java.io.IOException;
import java.util.BitSet;

/** Collects the values of one Arrow array. A slot is the place of one value or null in it. */
abstract class ColumnBuilder {
  final ColumnPart part;
  private final BitSet nulls = new BitSet(0);
  private int length;

  ColumnBuilder(ColumnPart part) {
    this.part = part;
  }

  /** A builder for a type. Throws for DECIMAL, and for types that the Zerobus SDK refuses. */
  static ColumnBuilder of(ColumnPart part) throws NotEncodableException {
    if (part.type() instanceof ColumnType.Struct struct && !struct.fields().isEmpty()) {
      return new StructBuilder(part, part.path() + ".", field -> true);
    } else if (part.type() instanceof ColumnType.ArrayOf array) {
      return new ListBuilder(part, array.element());
    } else if (part.type() instanceof ColumnType.MapOf map) {
      return new MapBuilder(part, map);
    }
    if (!(part.type() instanceof Scalar scalar)) {
      throw part.refusal("which Zerobus is not known to take as Arrow");
    }
    return switch (scalar) {
      case BOOLEAN -> new BooleanBuilder(part);
      case TINYINT -> new IntegerBuilder(part, Byte.BYTES);
      case SMALLINT -> new IntegerBuilder(part, Short.BYTES);
      case INT, DATE -> new IntegerBuilder(part, Integer.BYTES);
      case BIGINT, TIMESTAMP, TIMESTAMP_NTZ -> new IntegerBuilder(part, Long.BYTES);
      case FLOAT -> new FloatingBuilder(part, Float.BYTES);
      case DOUBLE -> new FloatingBuilder(part, Double.BYTES);
      case STRING, BINARY -> new BytesBuilder(part);
      case VARIANT -> new VariantBuilder(part);
    };
  }

  /** The slots that are filled. */
  final int length() {
    return length;
  }

  /** Makes this slot the next to be filled. */
  final void moveTo(int slot) throws NotEncodableException {
    if (slot < length) {
      throw part.rowHas("two fields for it");
    }
    padTo(slot);
  }

  final void appendNull() throws NotEncodableException {
    if (!part.nullable()) {
      throw missingValue();
    }
    padTo(length + 1);
  }

  /** Takes a number or a boolean as JSON writes it, or a string's content in UTF-8. */
  final void append(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
    addScalar(kind, text, start, end);
    length++;
  }

  /** Takes the value at the parser. A null comes here only from an array or a map. */
  final void append(JsonParser parser) throws IOException, NotEncodableException {
    switch (parser.currentToken()) {
      case VALUE_NULL -> throw part.rowHas("a null in an array or a map");
      case VALUE_STRING -> append(Kind.TEXT, parser.getText());
      case VALUE_NUMBER_INT -> append(Kind.WHOLE_NUMBER, parser.getText());
      case VALUE_NUMBER_FLOAT -> append(Kind.OTHER_NUMBER, parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> append(Kind.BOOLEAN, parser.getText());
      default -> {
        addNested(parser);
        length++;
      }
    }
  }

  final void append(Kind kind, String text) throws NotEncodableException {
    byte[] bytes = part.utf8(text);
    append(kind, bytes, 0, bytes.length);
  }

  final NotEncodableException missingValue() {
    return part.refusal("NOT NULL, and a row has no value for it");
  }

  /** Writes the first slots, of which there may be more or fewer than were filled. */
  void write(int slots, RecordBatchWriter writer) {
    padTo(slots);
    BitSet valid = nulls.get(0, slots);
    int nullCount = valid.cardinality();
    valid.flip(0, slots);
    writer.node(slots, nullCount);
    writer.bitmap(valid, nullCount == 0 ? 0 : slots);
    writeValues(slots, writer);
  }

  /** Pads with nulls up to a slot. A NOT NULL field in a null struct gets fillers instead. */
  private void padTo(int slot) {
    if (slot > length) {
      if (part.nullable()) {
        nulls.set(length, slot);
      }
      addFillers(slot - length);
      length = slot;
    }
  }

  /** The most bytes that a null takes, in this array and its children. */
  abstract int slotBytes();

  void addScalar(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
    throw wrongType();
  }

  /** Reads the object or array that starts at the parser. */
  void addNested(JsonParser parser) throws IOException, NotEncodableException {
    throw wrongType();
  }

  final void requireType(boolean matches) throws NotEncodableException {
    if (!matches) {
      throw wrongType();
    }
  }

  NotEncodableException wrongType() {
    return part.rowHas("a value of another type for it");
  }

  /** Fills slots whose content nobody reads. Bitmaps and structs pad themselves when written. */
  void addFillers(int count) {}

  /** Writes the buffers that follow the validity bitmap, and then the children. */
  abstract void writeValues(int slots, RecordBatchWriter writer);
}

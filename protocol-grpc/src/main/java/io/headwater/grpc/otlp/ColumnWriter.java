package io.headwater.grpc.otlp;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.CodedInputStream;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.NumberVisitor;
import java.io.IOException;
import java.util.HexFormat;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Writes the fields of one protobuf message, given by number, as members of a JSON object. */
record ColumnWriter(JsonGenerator json, AnyValueWriter values, ProtoView message) {
  private static final int TRACE_ID_BYTES = 16;
  private static final int SPAN_ID_BYTES = 8;

  /** Writes the members of an object. */
  interface Members {
    void write(ColumnWriter columns) throws IOException;
  }

  void text(String name, int field) throws IOException {
    json.writeStringField(name, values.text(message.value(field)));
  }

  void traceId(int field) throws IOException {
    id("trace_id", field, TRACE_ID_BYTES);
  }

  void spanId(String name, int field) throws IOException {
    id(name, field, SPAN_ID_BYTES);
  }

  /** Writes a fixed64 for a BIGINT column. */
  void bigint(String name, int field) throws IOException {
    json.writeNumberField(name, requireAtMost(Long.MAX_VALUE, name, message.fixed64(field)));
  }

  /** Writes a uint32 for an INT column. */
  void count(String name, int field) throws IOException {
    json.writeNumberField(name, requireAtMost(Integer.MAX_VALUE, name, message.varint(field)));
  }

  void sint32(String name, int field) throws IOException {
    json.writeNumberField(name, CodedInputStream.decodeZigZag32((int) message.varint(field)));
  }

  /** Flags keep their 32 bits, so the highest makes the INT negative. */
  void fixedFlags(int field) throws IOException {
    json.writeNumberField("flags", message.fixed32(field));
  }

  void varintFlags(int field) throws IOException {
    json.writeNumberField("flags", (int) message.varint(field));
  }

  /** Writes a double. JSON has no NaN or infinity, so those are null, as in every other format. */
  void doubleValue(String name, int field) throws IOException {
    double value = Double.longBitsToDouble(message.fixed64(field));
    if (Double.isFinite(value)) {
      json.writeNumberField(name, value);
    } else {
      json.writeNullField(name);
    }
  }

  void optionalDouble(String name, int field) throws IOException {
    if (message.has(field)) {
      doubleValue(name, field);
    } else {
      json.writeNullField(name);
    }
  }

  /** Writes the value of a point or an exemplar, which is a double or an integer. */
  void value(int doubleField, int integerField) throws IOException {
    if (message.has(integerField)) {
      json.writeNumberField("value", message.fixed64(integerField));
    } else {
      optionalDouble("value", doubleField);
    }
  }

  void enumName(String name, int field, IntFunction<@Nullable Enum<?>> byNumber)
      throws IOException {
    json.writeStringField(name, nameOf(message.varint(field), byNumber));
  }

  /** The name of an enum's value, or its number if it is newer than Headwater. */
  static String nameOf(long number, IntFunction<@Nullable Enum<?>> byNumber) {
    Enum<?> known = byNumber.apply((int) number);
    return known == null ? Long.toString(number) : known.name();
  }

  void attributes(String name, int field) throws IOException {
    json.writeFieldName(name);
    values.writeAttributes(message, field);
  }

  /** Writes a list of attributes, and the count of dropped ones in the field after it. */
  void attributesAndDropped(int field) throws IOException {
    String name = "dropped_attributes_count";
    json.writeFieldName("attributes");
    long dropped = values.writeAttributes(message, field);
    dropped += requireAtMost(Integer.MAX_VALUE, name, message.varint(field + 1));
    json.writeNumberField(name, Math.min(dropped, Integer.MAX_VALUE));
  }

  void struct(String name, ProtoView nested, Members members) throws IOException {
    json.writeFieldName(name);
    object(nested, members);
  }

  void structs(String name, int field, Members members) throws IOException {
    json.writeArrayFieldStart(name);
    message.forEach(field, each -> object(each, members));
    json.writeEndArray();
  }

  void bucketCounts(int field, int wireType) throws IOException {
    String name = "bucket_counts";
    NumberVisitor writer = count -> json.writeNumber(requireAtMost(Long.MAX_VALUE, name, count));
    numbers(name, field, wireType, writer);
  }

  /** Writes an array of doubles. NaN and infinities are strings, as clouds take no null there. */
  void doubles(String name, int field) throws IOException {
    numbers(name, field, WIRETYPE_FIXED64, bits -> json.writeNumber(Double.longBitsToDouble(bits)));
  }

  private void object(ProtoView nested, Members members) throws IOException {
    json.writeStartObject();
    members.write(new ColumnWriter(json, values, nested));
    json.writeEndObject();
  }

  private void numbers(String name, int field, int wireType, NumberVisitor writer)
      throws IOException {
    json.writeArrayFieldStart(name);
    message.forEachNumber(field, wireType, writer);
    json.writeEndArray();
  }

  private void id(String name, int field, int length) throws IOException {
    ProtoView id = message.value(field);
    if (id.length() == 0) {
      json.writeNullField(name);
    } else if (id.length() == length) {
      json.writeStringField(name, HexFormat.of().formatHex(id.toArray()));
    } else {
      throw new RowRejection(name + " has " + id.length() + " bytes instead of " + length);
    }
  }

  private static long requireAtMost(long max, String name, long unsigned) throws RowRejection {
    if (Long.compareUnsigned(unsigned, max) > 0) {
      throw new RowRejection(
          name + " is " + Long.toUnsignedString(unsigned) + ", and its column ends at " + max);
    }
    return unsigned;
  }
}

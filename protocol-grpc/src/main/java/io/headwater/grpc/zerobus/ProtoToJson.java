package io.headwater.grpc.zerobus;

import static io.headwater.core.model.Refusal.undecodable;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto.Label;
import com.google.protobuf.WireFormat;
import io.headwater.core.limits.BoundedOutput;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.text.Text;
import io.headwater.grpc.zerobus.MessageType.Field;
import java.io.IOException;
import java.util.Objects;

/** Writes a protobuf record as the JSON that Zerobus takes for the same row. */
final class ProtoToJson {
  /** The deepest nesting, since writing a message takes a few stack frames for each level. */
  private static final int MAX_DEPTH = 200;

  private final MessageType root;
  private final int maxBytes;
  private final int maxDepth;
  private final JsonFactory factory;

  ProtoToJson(MessageType root, Limits limits) {
    this.root = root;
    this.maxBytes = limits.recordBytes();
    this.maxDepth = Math.min(limits.nestingDepth(), MAX_DEPTH);
    this.factory =
        JsonFactory.builder()
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .streamWriteConstraints(
                StreamWriteConstraints.builder().maxNestingDepth(maxDepth).build())
            .build();
  }

  byte[] toJson(ProtoView record) throws Refusal {
    if (record.length() > maxBytes) {
      throw tooLarge();
    }
    BoundedOutput out = new BoundedOutput(maxBytes);
    try (JsonGenerator json = factory.createGenerator(out)) {
      writeMessage(json, root, record);
    } catch (StreamConstraintsException e) {
      throw undecodable("it nests deeper than " + maxDepth + " levels");
    } catch (ProtoView.Malformed e) {
      throw e.refusal();
    } catch (IOException overflow) {
      throw tooLarge();
    }
    return out.toArray();
  }

  private static void writeMessage(JsonGenerator json, MessageType type, ProtoView message)
      throws IOException, Refusal {
    json.writeStartObject();
    FieldIndex index = new FieldIndex(message);
    for (int from = 0, to; from < index.size(); from = to) {
      to = index.endOfField(from);
      Field field = type.field(index.numberAt(from));
      if (field == null) {
        throw undecodable("the descriptor has no field " + index.numberAt(from));
      }
      json.writeFieldName(field.name());
      if (field.isRepeated()) {
        writeRepeated(json, field, index, from, to);
      } else if (field.message() != null && to - from > 1) {
        throw undecodable("the message " + Text.quote(field.name()) + " is sent in parts");
      } else if (field.isNumber()) {
        json.writeRawValue(literal(field, index.at(to - 1).number(field.type().getWireType())));
      } else {
        writeDelimited(json, field, index.at(to - 1).value());
      }
    }
    for (Field field : type.neverNull()) {
      if (!index.has(field.number())) {
        if (field.label() == Label.LABEL_REQUIRED) {
          throw undecodable("the required field " + Text.quote(field.name()) + " is missing");
        }
        json.writeFieldName(field.name());
        if (field.isRepeated()) {
          writeRepeated(json, field, index, 0, 0);
        } else {
          writeValueOrZero(json, field, ProtoView.EMPTY);
        }
      }
    }
    json.writeEndObject();
  }

  private static void writeRepeated(
      JsonGenerator json, Field field, FieldIndex index, int from, int to)
      throws IOException, Refusal {
    if (field.isMap()) {
      json.writeStartObject();
      for (int i = from; i < to; i++) {
        writeMapEntry(json, Objects.requireNonNull(field.message()), index.at(i).value());
      }
      json.writeEndObject();
      return;
    }
    json.writeStartArray();
    int wireType = field.type().getWireType();
    for (int i = from; i < to; i++) {
      if (field.isNumber()) {
        index.at(i).numbers(wireType, bits -> json.writeRawValue(arrayLiteral(field, bits)));
      } else {
        writeDelimited(json, field, index.at(i).value());
      }
    }
    json.writeEndArray();
  }

  /** A key or a value that is left out is its type's default. */
  private static void writeMapEntry(JsonGenerator json, MessageType type, ProtoView entry)
      throws IOException, Refusal {
    Field key = Objects.requireNonNull(type.field(1));

    json.writeFieldName(
        key.isNumber()
            ? literal(key, entry.number(1, key.type().getWireType()))
            : text(key, entry.value(1)));
    writeValueOrZero(json, Objects.requireNonNull(type.field(2)), entry);
  }

  private static void writeValueOrZero(JsonGenerator json, Field field, ProtoView message)
      throws IOException, Refusal {
    if (field.isNumber()) {
      long bits = message.number(field.number(), field.type().getWireType());
      json.writeRawValue(literal(field, bits));
    } else {
      writeDelimited(json, field, message.value(field.number()));
    }
  }

  private static void writeDelimited(JsonGenerator json, Field field, ProtoView value)
      throws IOException, Refusal {
    if (field.message() != null && field.message().isWrapper()) {
      writeValueOrZero(json, Objects.requireNonNull(field.message().field(1)), value);
    } else if (field.message() != null) {
      writeMessage(json, field.message(), value);
    } else if (field.type() == WireFormat.FieldType.BYTES) {
      json.writeBinary(value.bytes(), value.offset(), value.length());
    } else {
      json.writeString(text(field, value));
    }
  }

  private static String text(Field field, ProtoView value) throws Refusal {
    if (!value.isUtf8()) {
      throw undecodable("the string " + Text.quote(field.name()) + " is not UTF-8");
    }
    return value.text();
  }

  /** An array's number. Clouds take no null there, but do take "NaN" and "Infinity" as strings. */
  private static String arrayLiteral(Field field, long bits) {
    double real =
        switch (field.type()) {
          case FLOAT -> Float.intBitsToFloat((int) bits);
          case DOUBLE -> Double.longBitsToDouble(bits);
          default -> 0;
        };
    return Double.isFinite(real) ? literal(field, bits) : "\"" + real + "\"";
  }

  /** A number as JSON. NaN and the infinities are null, as in every other format. */
  private static String literal(Field field, long bits) {
    return switch (field.type()) {
      case BOOL -> Boolean.toString(bits != 0);
      case INT32, SFIXED32, ENUM -> Integer.toString((int) bits);
      case UINT32, FIXED32 -> Integer.toUnsignedString((int) bits);
      case SINT32 -> Integer.toString(CodedInputStream.decodeZigZag32((int) bits));
      case INT64, SFIXED64 -> Long.toString(bits);
      case UINT64, FIXED64 -> Long.toUnsignedString(bits);
      case SINT64 -> Long.toString(CodedInputStream.decodeZigZag64(bits));
      case FLOAT -> {
        float value = Float.intBitsToFloat((int) bits);
        yield Float.isFinite(value) ? Float.toString(value) : "null";
      }
      case DOUBLE -> {
        double value = Double.longBitsToDouble(bits);
        yield Double.isFinite(value) ? Double.toString(value) : "null";
      }
      case STRING, BYTES, MESSAGE, GROUP ->
          throw new IllegalArgumentException(field.type() + " is no number");
    };
  }

  private Refusal tooLarge() {
    String reason = "the record, or its JSON, is over the limit of " + maxBytes + " bytes";
    return new Refusal(Refusal.Kind.TOO_LARGE, reason);
  }
}

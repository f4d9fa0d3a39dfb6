package io.headwater.grpc.otlp;

import static io.headwater.core.model.Refusal.undecodable;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.text.Text;
import io.opentelemetry.proto.logs.v1.LogsData;
import io.opentelemetry.proto.metrics.v1.MetricsData;
import io.opentelemetry.proto.trace.v1.TracesData;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rewrites OTLP's JSON as protobuf. It differs from protobuf's own JSON in having hex ids. */
final class OtlpJson {
  private static final Set<String> IDS = Set.of("trace_id", "span_id", "parent_span_id");
  private static final int MAX_NUMBER_CHARS = 400;
  private static final int MAX_WHOLE_DIGITS = 20;

  /** The deepest request: one level of a map in a row takes four levels in the request. */
  private static final int MAX_NESTING = 4 * RequestFlattener.MAX_DEPTH + 32;

  private static final JsonParsers JSON =
      new JsonParsers(
          JsonFactory.builder()
              .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNestingDepth(MAX_NESTING).build())
              .build());

  private final JsonParser parser;
  private final ProtoWriter out;

  private OtlpJson(JsonParser parser, ProtoWriter out) {
    this.parser = parser;
    this.out = out;
  }

  static ProtoView toProtobuf(Signal signal, byte[] json) throws Refusal {
    // These messages have the same single field as the Export requests.
    Descriptor request =
        switch (signal) {
          case TRACES -> TracesData.getDescriptor();
          case LOGS -> LogsData.getDescriptor();
          case METRICS -> MetricsData.getDescriptor();
        };
    ProtoWriter out = new ProtoWriter(json.length / 2);
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw undecodable("the body is not a JSON object");
      }
      new OtlpJson(parser, out).writeMembers(request);
      if (parser.nextToken() != null) {
        throw undecodable("more follows the body's JSON object: send one request at a time");
      }
      return out.view();
    } catch (StreamConstraintsException e) {
      throw undecodable("the body nests too deep, or has too long a number, name or string");
    } catch (JsonProcessingException e) {
      throw undecodable("the body is not JSON: " + Text.quote(e.getOriginalMessage()));
    } catch (IOException e) {
      throw undecodable("the body is not JSON in UTF-8");
    }
  }

  private void writeMembers(Descriptor type) throws IOException, Refusal {
    boolean hasUnknown = false;
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      FieldDescriptor field = findField(type, name);
      if (parser.nextToken() == JsonToken.VALUE_NULL) {
        continue;
      }
      if (field == null) {
        if (!hasUnknown) {
          out.text(UnknownFields.JSON_NAME, name);
        }
        hasUnknown = true;
        parser.skipChildren();
      } else if (!field.isRepeated()) {
        writeValue(field);
      } else {
        require(parser.currentToken() == JsonToken.START_ARRAY, field, "an array");
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          writeValue(field);
        }
      }
    }
  }

  private static @Nullable FieldDescriptor findField(Descriptor type, String name) {
    for (FieldDescriptor field : type.getFields()) {
      if (field.getJsonName().equals(name) || field.getName().equals(name)) {
        return field;
      }
    }
    return null;
  }

  private void writeValue(FieldDescriptor field) throws IOException, Refusal {
    JsonToken token = parser.currentToken();
    switch (field.getJavaType()) {
      case MESSAGE -> {
        require(token == JsonToken.START_OBJECT, field, "an object");
        int start = out.beginMessage(field.getNumber());
        writeMembers(field.getMessageType());
        out.endMessage(start);
      }
      case STRING -> {
        require(token == JsonToken.VALUE_STRING, field, "a string");
        out.text(field.getNumber(), parser.getText());
      }
      case BYTE_STRING -> out.bytes(field.getNumber(), readBytes(field));
      case BOOLEAN -> {
        require(token.isBoolean(), field, "true or false");
        writeNumber(field, parser.getBooleanValue() ? 1 : 0);
      }
      case ENUM -> {
        EnumValueDescriptor named = field.getEnumType().findValueByName(parser.getText());
        long number = named != null ? named.getNumber() : requireWhole(field, readDecimal(field));
        writeNumber(field, number);
      }
      case DOUBLE, FLOAT -> writeDouble(field);
      case INT, LONG -> writeInteger(field);
    }
  }

  private byte[] readBytes(FieldDescriptor field) throws IOException, Refusal {
    boolean hex = IDS.contains(field.getName());
    String wanted = hex ? "hex digits" : "base64";
    require(parser.currentToken() == JsonToken.VALUE_STRING, field, wanted);
    String text = parser.getText();
    try {
      return hex
          ? HexFormat.of().parseHex(text)
          : Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'));
    } catch (IllegalArgumentException e) {
      throw wrongValue(field, wanted);
    }
  }

  private void writeDouble(FieldDescriptor field) throws IOException, Refusal {
    double value =
        switch (parser.getText()) {
          // JavaScript writes null for NaN and infinity, and in an array that is still a value.
          case "NaN", "null" -> Double.NaN;
          case "Infinity" -> Double.POSITIVE_INFINITY;
          case "-Infinity" -> Double.NEGATIVE_INFINITY;
          default -> readFiniteDouble(field);
        };
    writeNumber(field, Double.doubleToRawLongBits(value));
  }

  private double readFiniteDouble(FieldDescriptor field) throws IOException, Refusal {
    double value = readDecimal(field).doubleValue();
    require(Double.isFinite(value), field, "a number in the range of a double");
    // BigDecimal has no negative zero.
    return Math.copySign(value, parser.getText().startsWith("-") ? -1 : 1);
  }

  private void writeInteger(FieldDescriptor field) throws IOException, Refusal {
    BigDecimal value = readDecimal(field);
    OneofDescriptor choice = field.getRealContainingOneof();
    boolean isHuge = value.abs().doubleValue() >= 0x1p63;
    if (choice != null && isHuge && parser.currentToken().isNumeric()) {
      // JavaScript sends any whole number as an integer, 1e21 included.
      for (FieldDescriptor other : choice.getFields()) {
        if (other.getType() == FieldDescriptor.Type.DOUBLE && !fits(field, value)) {
          writeDouble(other);
          return;
        }
      }
    }
    long whole = requireWhole(field, value);
    boolean zigzag = field.getType() == FieldDescriptor.Type.SINT32;
    writeNumber(field, zigzag ? CodedOutputStream.encodeZigZag64(whole) : whole);
  }

  private BigDecimal readDecimal(FieldDescriptor field) throws IOException, Refusal {
    String wanted = field.getType() == FieldDescriptor.Type.ENUM ? "a known name" : "a number";
    require(parser.getTextLength() <= MAX_NUMBER_CHARS, field, wanted);
    try {
      return new BigDecimal(parser.getText());
    } catch (NumberFormatException e) {
      throw wrongValue(field, wanted);
    }
  }

  private long requireWhole(FieldDescriptor field, BigDecimal value) throws IOException, Refusal {
    require(fits(field, value), field, "a whole number in its range");
    return value.longValue();
  }

  private static boolean fits(FieldDescriptor field, BigDecimal value) {
    // Check the size first, since a huge exponent would be written out in full.
    if (Math.abs((long) value.scale()) > MAX_NUMBER_CHARS
        || value.precision() - value.scale() > MAX_WHOLE_DIGITS
        || value.stripTrailingZeros().scale() > 0) {
      return false;
    }
    BigInteger whole = value.toBigInteger();
    int bits = field.getJavaType() == FieldDescriptor.JavaType.LONG ? Long.SIZE : Integer.SIZE;
    return switch (field.getType()) {
      case UINT32, FIXED32, UINT64, FIXED64 -> whole.signum() >= 0 && whole.bitLength() <= bits;
      default -> whole.bitLength() < bits;
    };
  }

  private void writeNumber(FieldDescriptor field, long value) {
    out.number(field.getNumber(), field.getLiteType().getWireType(), value);
  }

  private void require(boolean isMet, FieldDescriptor field, String wanted)
      throws IOException, Refusal {
    if (!isMet) {
      throw wrongValue(field, wanted);
    }
  }

  private Refusal wrongValue(FieldDescriptor field, String wanted) throws IOException {
    return undecodable(
        field.getJsonName() + " must be " + wanted + ", not " + Text.quote(parser.getText()));
  }
}

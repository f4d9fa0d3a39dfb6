package io.headwater.zerobus.arrow;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.destination.Row;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.validate.ValidateVectorBufferVisitor;
import org.apache.arrow.vector.validate.ValidateVectorDataVisitor;
import org.apache.parquet.variant.Variant;
import org.jspecify.annotations.Nullable;

/**
 * What a table would hold, as lists, maps and plain values with null fields left out: read from
 * JSON by Jackson, and from Arrow by Arrow's own reader and Parquet's reader of Variants.
 */
final class StoredRows {
  private static final JsonFactory JSON = new JsonFactory();
  private static final List<String> VARIANT_NULL = List.of("the Variant null");

  private StoredRows() {}

  static List<Object> fromJson(TableSchema table, List<Row> rows) throws IOException {
    List<Object> stored = new ArrayList<>();
    for (Row row : rows) {
      try (JsonParser parser = JSON.createParser(row.json())) {
        parser.nextToken();
        stored.add(value(table.row(), parser));
      }
    }
    return stored;
  }

  static Schema schemaOf(ArrowEncoder encoder) {
    return MessageSerializer.deserializeSchema(
        Message.getRootAsMessage(ByteBuffer.wrap(encoder.schemaHeader())));
  }

  static List<Object> fromArrow(
      TableSchema table, ArrowEncoder encoder, List<ArrowMessage> messages) throws IOException {
    List<Object> stored = new ArrayList<>();
    try (BufferAllocator memory = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(schemaOf(encoder), memory)) {
      for (ArrowMessage message : messages) {
        load(message, root, memory);
        for (int row = 0; row < message.rows(); row++) {
          stored.add(fields(table.row(), root.getFieldVectors(), row));
        }
      }
    }
    return stored;
  }

  private static void load(ArrowMessage message, VectorSchemaRoot root, BufferAllocator memory)
      throws IOException {
    Message header = Message.getRootAsMessage(ByteBuffer.wrap(message.header()));
    assertThat(header.bodyLength()).isEqualTo(message.body().length);
    ArrowBuf body = memory.buffer(message.body().length);
    body.setBytes(0, message.body());
    try (ArrowRecordBatch batch = MessageSerializer.deserializeRecordBatch(header, body)) {
      new VectorLoader(root, CommonsCompressionFactory.INSTANCE).load(batch);
    }
    assertThat(root.getRowCount()).isEqualTo(message.rows());
    // Arrow's third check, of types, takes every map for a faulty list.
    for (FieldVector vector : root.getFieldVectors()) {
      vector.accept(new ValidateVectorBufferVisitor(), null);
      vector.accept(new ValidateVectorDataVisitor(), null);
    }
  }

  private static Object value(ColumnType type, JsonParser parser) throws IOException {
    if (type instanceof Scalar scalar) {
      return scalar(scalar, parser.getText());
    }
    List<Object> elements = new ArrayList<>();
    Map<String, Object> fields = new HashMap<>();
    while (!parser.nextToken().isStructEnd()) {
      if (type instanceof ColumnType.ArrayOf array) {
        elements.add(value(array.element(), parser));
        continue;
      }
      String name = parser.currentName();
      boolean isNull = parser.nextToken() == JsonToken.VALUE_NULL;
      if (type instanceof ColumnType.MapOf map) {
        elements.add(List.of(scalar((Scalar) map.key(), name), value(map.value(), parser)));
      } else if (type instanceof ColumnType.Struct struct && !isNull) {
        fields.put(name, value(struct.fields().get(struct.positionOf(name)).type(), parser));
      }
    }
    return type instanceof ColumnType.Struct ? fields : elements;
  }

  private static Object scalar(Scalar type, String text) throws IOException {
    return switch (type) {
      case BOOLEAN -> Boolean.valueOf(text);
      case TINYINT -> Byte.valueOf(text);
      case SMALLINT -> Short.valueOf(text);
      case INT, DATE -> Integer.valueOf(text);
      case BIGINT, TIMESTAMP, TIMESTAMP_NTZ -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case STRING -> text;
      case BINARY -> HexFormat.of().formatHex(Base64.getDecoder().decode(text));
      case VARIANT -> {
        try (JsonParser parser = JSON.createParser(text)) {
          parser.nextToken();
          yield variant(parser);
        }
      }
    };
  }

  private static Object variant(JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isNumeric()) {
      return parser.getDecimalValue().stripTrailingZeros();
    } else if (token.isBoolean()) {
      return parser.getBooleanValue();
    } else if (token.isScalarValue()) {
      return token == JsonToken.VALUE_NULL ? VARIANT_NULL : parser.getText();
    }
    List<Object> elements = new ArrayList<>();
    Map<String, Object> members = new HashMap<>();
    while (!parser.nextValue().isStructEnd()) {
      if (token == JsonToken.START_ARRAY) {
        elements.add(variant(parser));
      } else {
        members.put(parser.currentName(), variant(parser));
      }
    }
    return token == JsonToken.START_ARRAY ? elements : members;
  }

  private static Map<String, Object> fields(
      ColumnType.Struct struct, List<FieldVector> vectors, int slot) {
    Map<String, Object> fields = new HashMap<>();
    for (FieldVector vector : vectors) {
      Object value =
          value(struct.fields().get(struct.positionOf(vector.getName())).type(), vector, slot);
      if (value != null) {
        fields.put(vector.getName(), value);
      }
    }
    return fields;
  }

  private static @Nullable Object value(ColumnType type, FieldVector vector, int slot) {
    if (vector.isNull(slot)) {
      return null;
    } else if (type instanceof ColumnType.Struct struct) {
      return fields(struct, vector.getChildrenFromFields(), slot);
    } else if (vector instanceof ListVector list) {
      List<Object> elements = new ArrayList<>();
      for (int i = list.getElementStartIndex(slot); i < list.getElementEndIndex(slot); i++) {
        elements.add(element(type, list.getDataVector(), i));
      }
      return elements;
    } else if (type == Scalar.VARIANT) {
      List<FieldVector> parts = vector.getChildrenFromFields();
      return variant(
          new Variant(
              (byte[]) parts.get(1).getObject(slot), (byte[]) parts.get(0).getObject(slot)));
    } else if (vector instanceof TimeStampVector times) {
      return times.get(slot);
    }
    Object value = vector.getObject(slot);
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    return type == Scalar.STRING ? value.toString() : value;
  }

  private static @Nullable Object element(ColumnType container, FieldVector elements, int slot) {
    if (container instanceof ColumnType.MapOf map) {
      List<FieldVector> entry = elements.getChildrenFromFields();
      return Arrays.asList(
          value(map.key(), entry.get(0), slot), value(map.value(), entry.get(1), slot));
    }
    return value(((ColumnType.ArrayOf) container).element(), elements, slot);
  }

  private static Object variant(Variant variant) {
    return switch (variant.getType()) {
      case NULL -> VARIANT_NULL;
      case BOOLEAN -> variant.getBoolean();
      case STRING -> variant.getString();
      case BYTE, SHORT, INT, LONG -> BigDecimal.valueOf(variant.getLong()).stripTrailingZeros();
      case DECIMAL4, DECIMAL8, DECIMAL16 -> variant.getDecimal().stripTrailingZeros();
      case DOUBLE -> shortest(variant.getDouble());
      case ARRAY -> {
        List<Object> elements = new ArrayList<>();
        for (int i = 0; i < variant.numArrayElements(); i++) {
          elements.add(variant(variant.getElementAtIndex(i)));
        }
        yield elements;
      }
      case OBJECT -> members(variant);
      default -> throw new AssertionError("JSON has no " + variant.getType());
    };
  }

  private static BigDecimal shortest(double value) {
    for (int digits = 1; ; digits++) {
      BigDecimal rounded = new BigDecimal(value).round(new MathContext(digits));
      if (Double.parseDouble(rounded.toString()) == value) {
        return rounded.stripTrailingZeros();
      }
    }
  }

  private static Map<String, Object> members(Variant object) {
    Map<String, Object> members = new HashMap<>();
    List<byte[]> keys = new ArrayList<>();
    for (int i = 0; i < object.numObjectElements(); i++) {
      Variant.ObjectField member = object.getFieldAtIndex(i);
      members.put(member.key, variant(member.value));
      keys.add(member.key.getBytes(StandardCharsets.UTF_8));
    }
    assertThat(keys).isSortedAccordingTo(Arrays::compareUnsigned);
    return members;
  }
}

package io.headwater.bigquery.standin;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.cloud.bigquery.storage.v1.AnnotationsProto;
import com.google.cloud.bigquery.storage.v1.AppendRowsRequest;
import com.google.cloud.bigquery.storage.v1.AppendRowsRequest.MissingValueInterpretation;
import com.google.cloud.bigquery.storage.v1.BigDecimalByteStringEncoder;
import com.google.cloud.bigquery.storage.v1.CivilTimeEncoder;
import com.google.cloud.bigquery.storage.v1.ProtoSchema;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema.Mode;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema.Type;
import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.ExtensionRegistry;
import com.google.protobuf.InvalidProtocolBufferException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.jackson.DatabindCodec;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Checks rows against a table, by the descriptor that their writer sent, and shows them as JSON.
 */
final class RowReader {
  static final ExtensionRegistry EXTENSIONS = ExtensionRegistry.newInstance();

  static {
    AnnotationsProto.registerAllExtensions(EXTENSIONS);
  }

  private final Descriptor descriptor;

  RowReader(ProtoSchema schema) throws DescriptorValidationException {
    FileDescriptorProto file =
        FileDescriptorProto.newBuilder().addMessageType(schema.getProtoDescriptor()).build();
    descriptor = FileDescriptor.buildFrom(file, new FileDescriptor[0]).getMessageTypes().get(0);
  }

  /** The writer's fields that the table lacks. */
  List<String> extraFields(List<TableFieldSchema> columns) {
    return descriptor.getFields().stream()
        .map(RowReader::columnOf)
        .filter(name -> columns.stream().noneMatch(c -> c.getName().equalsIgnoreCase(name)))
        .toList();
  }

  /** Throws IllegalArgumentException for a bad row. A default is shown as its expression. */
  String read(ByteString row, List<TableFieldSchema> columns, AppendRowsRequest request) {
    try {
      Predicate<String> takesDefault =
          name ->
              request.getMissingValueInterpretationsOrDefault(
                      name, request.getDefaultMissingValueInterpretation())
                  == MissingValueInterpretation.DEFAULT_VALUE;
      return struct(DynamicMessage.parseFrom(descriptor, row), columns, takesDefault).encode();
    } catch (InvalidProtocolBufferException | ClassCastException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private static JsonObject struct(
      DynamicMessage message, List<TableFieldSchema> columns, Predicate<String> takesDefault) {
    require(message.getUnknownFields().asMap().isEmpty(), "A field is not in the descriptor.");
    Map<String, Object> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    message.getAllFields().forEach((field, value) -> values.put(columnOf(field), value));
    JsonObject json = new JsonObject();
    for (TableFieldSchema column : columns) {
      String name = column.getName();
      Object value = values.get(name);
      if (value instanceof List<?> list) {
        json.put(name, new JsonArray(list.stream().map(each -> value(each, column)).toList()));
      } else if (value != null) {
        json.put(name, value(value, column));
      } else if (!column.getDefaultValueExpression().isEmpty() && takesDefault.test(name)) {
        json.put(name, column.getDefaultValueExpression());
      } else {
        require(column.getMode() != Mode.REQUIRED, "Field value of " + name + " cannot be empty.");
      }
    }
    return json;
  }

  private static Object value(Object value, TableFieldSchema column) {
    return switch (column.getType()) {
      case INT64 -> Long.class.cast(value);
      case DOUBLE -> Double.class.cast(value);
      case BOOL -> Boolean.class.cast(value);
      case BYTES -> Base64.getEncoder().encodeToString(((ByteString) value).toByteArray());
      case NUMERIC ->
          plain(BigDecimalByteStringEncoder.decodeNumericByteString((ByteString) value));
      case BIGNUMERIC ->
          plain(BigDecimalByteStringEncoder.decodeBigNumericByteString((ByteString) value));
      case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
      case TIMESTAMP -> Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS).toString();
      case DATETIME ->
          CivilTimeEncoder.decodePacked64DatetimeMicrosLocalDateTime((Long) value).toString();
      case TIME -> CivilTimeEncoder.decodePacked64TimeMicrosLocalTime((Long) value).toString();
      case STRUCT -> struct((DynamicMessage) value, column.getFieldsList(), name -> false);
      case RANGE -> {
        String ends = "start %1$s, end %1$s".formatted(column.getRangeElementType().getType());
        yield struct((DynamicMessage) value, StandInColumns.parse(ends), name -> false);
      }
      default -> text((String) value, column);
    };
  }

  private static String text(String text, TableFieldSchema column) {
    String field = "Field " + column.getName() + ": ";
    require(
        column.getMaxLength() == 0
            || text.codePointCount(0, text.length()) <= column.getMaxLength(),
        field + "STRING(" + column.getMaxLength() + ") has a longer value.");
    require(
        column.getType() != Type.GEOGRAPHY || text.matches("(?s)[A-Z]+ ?\\(.*\\)|\\{.*\"type\".*"),
        field + "invalid GEOGRAPHY.");
    if (column.getType() == Type.JSON) {
      try {
        DatabindCodec.mapper().readTree(text);
      } catch (JsonProcessingException e) {
        throw new IllegalArgumentException(field + "invalid JSON.", e);
      }
    }
    return text;
  }

  private static String plain(BigDecimal value) {
    return value.stripTrailingZeros().toPlainString();
  }

  private static String columnOf(FieldDescriptor field) {
    String annotated = field.getOptions().getExtension(AnnotationsProto.columnName);
    return annotated.isEmpty() ? field.getName() : annotated;
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}

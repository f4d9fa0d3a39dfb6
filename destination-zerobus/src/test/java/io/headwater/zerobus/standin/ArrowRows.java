package io.headwater.zerobus.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.validate.ValidateVectorBufferVisitor;
import org.apache.arrow.vector.validate.ValidateVectorDataVisitor;

/**
 * Reads one stream's messages with Arrow's own reader, and gives each row as the JSON that would
 * store the same values, without its null fields. What is not valid throws, checked or not.
 */
final class ArrowRows {
  private static final BufferAllocator MEMORY = new RootAllocator();

  private final StandInSchema table;
  private final org.apache.arrow.vector.types.pojo.Schema sent;

  ArrowRows(StandInSchema table, ByteString header) throws IOException {
    this.table = table;
    sent = MessageSerializer.deserializeSchema(message(header, MessageHeader.Schema));
  }

  /** Empty if the stream's schema fits the table. */
  String mismatches() {
    return ArrowSchemas.mismatches(table, sent.getFields());
  }

  /** Of the rows outside the sample, only the first column is read. */
  List<String> read(ByteString header, ByteString body, int wholeRowIn) throws IOException {
    Message message = message(header, MessageHeader.RecordBatch);
    checkLayout(message, body.size());
    ArrowBuf bytes = MEMORY.buffer(body.size());
    bytes.writeBytes(body.toByteArray());
    // The batch takes the buffer over.
    try (ArrowRecordBatch batch = MessageSerializer.deserializeRecordBatch(message, bytes);
        VectorSchemaRoot root = VectorSchemaRoot.create(sent, MEMORY)) {
      new VectorLoader(root, CommonsCompressionFactory.INSTANCE).load(batch);
      if (wholeRowIn == 1) {
        root.getFieldVectors().forEach(ArrowRows::validate);
      }
      List<FieldVector> columns = root.getFieldVectors();
      List<FieldVector> first = columns.stream().limit(1).toList();
      List<String> rows = new ArrayList<>();
      StringWriter text = new StringWriter();
      try (JsonGenerator json =
          StandInSchema.JSON.createGenerator(text).setRootValueSeparator(null)) {
        for (int row = 0; row < root.getRowCount(); row++) {
          writeStruct(json, table.row(), row % wholeRowIn == 0 ? columns : first, row);
          json.flush();
          rows.add(text.toString());
          text.getBuffer().setLength(0);
        }
      }
      FieldVector rescue =
          table.rescueColumn() == null ? null : root.getVector(table.rescueColumn());
      require(rescue == null || rescue.getNullCount() == rows.size(), "the rescue column is set");
      return rows;
    }
  }

  private static Message message(ByteString header, byte type) throws IOException {
    Message message = Message.getRootAsMessage(ByteBuffer.wrap(header.toByteArray()));
    require(message.version() == MetadataVersion.V5, "the metadata's version is not V5");
    require(message.headerType() == type, "expected a " + MessageHeader.name(type));
    return message;
  }

  /** What the format demands, or Zerobus, and Arrow's Java reader lets pass. */
  private static void checkLayout(Message message, int bodyBytes) throws IOException {
    RecordBatch batch = (RecordBatch) message.header(new RecordBatch());
    require(batch.length() > 0, "the batch is empty");
    require(message.bodyLength() == bodyBytes, "the body's length is not the header's");
    for (int i = 0; i < batch.buffersLength(); i++) {
      require(batch.buffers(i).offset() % Long.BYTES == 0, "a buffer is not aligned");
    }
  }

  /** Arrow's own validateFull also checks types, and wrongly refuses every map. */
  private static void validate(FieldVector column) {
    column.accept(new ValidateVectorBufferVisitor(), null);
    column.accept(new ValidateVectorDataVisitor(), null);
  }

  private static void writeStruct(
      JsonGenerator json, StandInType.Struct type, List<FieldVector> vectors, int index)
      throws IOException {
    json.writeStartObject();
    for (FieldVector vector : vectors) {
      StandInType.Field field = type.fields().get(vector.getName());
      if (!vector.isNull(index)) {
        json.writeFieldName(field.name());
        write(json, field.type(), vector, index);
      } else {
        require(field.nullable(), "null in the required field " + field.name());
      }
    }
    json.writeEndObject();
  }

  private static void write(JsonGenerator json, StandInType type, FieldVector vector, int index)
      throws IOException {
    if (vector.isNull(index)) {
      json.writeNull();
    } else if (type instanceof StandInType.Struct struct) {
      writeStruct(json, struct, vector.getChildrenFromFields(), index);
    } else if (type instanceof StandInType.ArrayOf array) {
      ListVector list = (ListVector) vector;
      json.writeStartArray();
      for (int i = list.getElementStartIndex(index); i < list.getElementEndIndex(index); i++) {
        write(json, array.element(), list.getDataVector(), i);
      }
      json.writeEndArray();
    } else if (type instanceof StandInType.MapOf map) {
      writeMap(json, map, (ListVector) vector, index);
    } else {
      json.writeObject(scalar(type, vector, index));
    }
  }

  private static void writeMap(
      JsonGenerator json, StandInType.MapOf type, ListVector map, int index) throws IOException {
    List<FieldVector> pair = map.getDataVector().getChildrenFromFields();
    List<String> keys = new ArrayList<>();
    json.writeStartObject();
    for (int i = map.getElementStartIndex(index); i < map.getElementEndIndex(index); i++) {
      require(!map.getDataVector().isNull(i) && !pair.get(0).isNull(i), "a map's key is null");
      keys.add(scalar(type.key(), pair.get(0), i).toString());
      json.writeFieldName(keys.get(keys.size() - 1));
      write(json, type.value(), pair.get(1), i);
    }
    json.writeEndObject();
    require(keys.stream().distinct().count() == keys.size(), "a map has a key twice");
  }

  private static Object scalar(StandInType type, FieldVector vector, int index) throws IOException {
    if (type == ScalarRules.VARIANT) {
      List<FieldVector> parts = vector.getChildrenFromFields();
      require(parts.stream().noneMatch(part -> part.isNull(index)), "a variant lacks a part");
      return VariantText.of(
          ((LargeVarBinaryVector) parts.get(0)).get(index),
          ((LargeVarBinaryVector) parts.get(1)).get(index));
    }
    if (vector instanceof LargeVarCharVector strings) {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(strings.get(index))).toString();
      require(
          !(type instanceof StandInType.Decimal decimal) || decimal.fits(text),
          "a decimal does not fit");
      return text;
    }
    if (vector instanceof BaseIntVector integers) {
      return integers.getValueAsLong(index);
    }
    return vector instanceof TimeStampVector times
        ? (Object) times.get(index)
        : vector.getObject(index);
  }

  private static void require(boolean holds, String fault) throws IOException {
    if (!holds) {
      throw new IOException(fault);
    }
  }
}

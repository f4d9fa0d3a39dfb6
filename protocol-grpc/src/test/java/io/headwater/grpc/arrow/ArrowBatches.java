package io.headwater.grpc.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.arrow.FlightData;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Writes a schema's batches with Arrow's own library. A struct, and so a row or a map's entry, is
 * the list of its values. A time is its count.
 */
public record ArrowBatches(List<Field> fields) {
  public static final ArrowType INT = new ArrowType.Int(32, true);
  public static final ArrowType TEXT = ArrowType.LargeUtf8.INSTANCE;

  /** One IPC message. */
  public record Batch(byte[] header, byte[] body) {
    public byte[] at(long offset) {
      return FlightData.batch(header, offset, body);
    }
  }

  public static ArrowBatches of(Field... fields) {
    return new ArrowBatches(List.of(fields));
  }

  public static Field field(String name, ArrowType type, Field... children) {
    return new Field(name, FieldType.nullable(type), List.of(children));
  }

  public static Field map(String name, ArrowType key, Field value) {
    List<Field> entry = List.of(Field.notNullable("keys", key), value);
    Field entries = new Field("entries", FieldType.notNullable(ArrowType.Struct.INSTANCE), entry);
    return field(name, new ArrowType.Map(false), entries);
  }

  public static Field variant(String name) {
    return field(
        name,
        ArrowType.Struct.INSTANCE,
        Field.notNullable("metadata", ArrowType.LargeBinary.INSTANCE),
        Field.notNullable("value", ArrowType.LargeBinary.INSTANCE));
  }

  /** A list that may hold nulls. */
  public static List<Object> values(Object... values) {
    return Arrays.asList(values);
  }

  public static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  public byte[] schemaHeader() {
    return bytesOf(MessageSerializer.serializeMetadata(new Schema(fields), IpcOption.DEFAULT));
  }

  /** A stream's first message. */
  public byte[] schema() {
    return FlightData.schema(schemaHeader());
  }

  public Batch batch(List<?>... rows) {
    return batch(CodecType.NO_COMPRESSION, List.of(rows));
  }

  public Batch batch(CodecType codec, List<? extends List<?>> rows) {
    try (BufferAllocator memory = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(new Schema(fields), memory)) {
      root.getFieldVectors().forEach(vector -> vector.setInitialCapacity(rows.size()));
      root.allocateNew();
      for (int row = 0; row < rows.size(); row++) {
        setAll(root.getFieldVectors(), row, rows.get(row));
      }
      root.setRowCount(rows.size());
      VectorUnloader unloader =
          codec == CodecType.NO_COMPRESSION
              ? new VectorUnloader(root)
              : new VectorUnloader(
                  root, true, CommonsCompressionFactory.INSTANCE.createCodec(codec), true);
      try (ArrowRecordBatch batch = unloader.getRecordBatch()) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        MessageSerializer.writeBatchBuffers(new WriteChannel(Channels.newChannel(body)), batch);
        ByteBuffer header = MessageSerializer.serializeMetadata(batch, IpcOption.DEFAULT);
        return new Batch(bytesOf(header), body.toByteArray());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A schema and one batch, in the form that the SDK's native client reads. */
  public static byte[] ipcStream(byte[] schemaHeader, Batch batch) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    WriteChannel out = new WriteChannel(Channels.newChannel(bytes));
    try {
      for (byte[] header : List.of(schemaHeader, batch.header())) {
        MessageSerializer.writeMessageBuffer(out, header.length, ByteBuffer.wrap(header));
      }
      out.write(batch.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void setAll(List<FieldVector> vectors, int slot, List<?> values) {
    for (int i = 0; i < values.size(); i++) {
      set(vectors.get(i), slot, values.get(i));
    }
  }

  private static void set(FieldVector vector, int slot, Object value) {
    if (value instanceof List<?> parts) {
      setNested(vector, slot, parts);
    } else if (value != null) {
      setScalar(vector, slot, value instanceof String text ? text.getBytes(UTF_8) : value);
    }
  }

  private static void setNested(FieldVector vector, int slot, List<?> parts) {
    if (vector instanceof StructVector struct) {
      struct.setIndexDefined(slot);
      setAll(struct.getChildrenFromFields(), slot, parts);
      return;
    }
    int first;
    if (vector instanceof ListVector list) {
      first = list.startNewValue(slot);
      list.endValue(slot, parts.size());
    } else if (vector instanceof LargeListVector list) {
      first = (int) list.startNewValue(slot);
      list.endValue(slot, parts.size());
    } else {
      first = ((FixedSizeListVector) vector).startNewValue(slot);
    }
    for (int i = 0; i < parts.size(); i++) {
      set(vector.getChildrenFromFields().get(0), first + i, parts.get(i));
    }
  }

  private static void setScalar(FieldVector vector, int slot, Object value) {
    if (vector instanceof VariableWidthFieldVector bytes) {
      bytes.setSafe(slot, (byte[]) value);
    } else if (vector instanceof FixedSizeBinaryVector bytes) {
      bytes.setSafe(slot, (byte[]) value);
    } else if (vector instanceof BitVector bits) {
      bits.setSafe(slot, (Boolean) value ? 1 : 0);
    } else if (vector instanceof Float4Vector floats) {
      floats.setSafe(slot, (Float) value);
    } else if (vector instanceof Float8Vector doubles) {
      doubles.setSafe(slot, (Double) value);
    } else if (vector instanceof DecimalVector decimals) {
      decimals.setSafe(slot, (BigDecimal) value);
    } else if (vector instanceof Decimal256Vector decimals) {
      decimals.setSafe(slot, (BigDecimal) value);
    } else {
      BaseFixedWidthVector counts = (BaseFixedWidthVector) vector;
      counts.setIndexDefined(slot);
      int width = counts.getTypeWidth();
      for (int i = 0; i < width; i++) {
        int next = (int) (((Number) value).longValue() >> (Byte.SIZE * i));
        counts.getDataBuffer().setByte((long) slot * width + i, next);
      }
    }
  }
}

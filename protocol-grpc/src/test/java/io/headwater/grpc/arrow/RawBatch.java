package io.headwater.grpc.arrow;

import com.github.luben.zstd.Zstd;
import com.google.flatbuffers.FlatBufferBuilder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;

/** A batch made by hand, for what Arrow's library would not write, or only slowly. */
public final class RawBatch {
  private final long rows;
  private final List<long[]> nodes = new ArrayList<>();
  private final List<long[]> buffers = new ArrayList<>();
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private Byte codec;
  private long[] viewBuffers = {};

  public RawBatch(long rows) {
    this.rows = rows;
  }

  public static byte[] ints(int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asIntBuffer().put(values);
    return bytes.array();
  }

  /** Starts an array that has no nulls. */
  public RawBatch array(long length) {
    return node(length, 0).buffer(new byte[0]);
  }

  public RawBatch node(long length, long nulls) {
    nodes.add(new long[] {length, nulls});
    return this;
  }

  public RawBatch buffer(byte[] bytes) {
    range(body.size(), bytes.length);
    body.writeBytes(bytes);
    return this;
  }

  public RawBatch range(long offset, long length) {
    buffers.add(new long[] {offset, length});
    return this;
  }

  public RawBatch zstd(byte[] plain) {
    return compressed(CompressionType.ZSTD, plain.length, Zstd.compress(plain, 1));
  }

  public RawBatch compressed(byte codec, long claimed, byte[] packed) {
    this.codec = codec;
    ByteBuffer bytes = ByteBuffer.allocate(8 + packed.length).order(ByteOrder.LITTLE_ENDIAN);
    return buffer(bytes.putLong(claimed).put(packed).array());
  }

  public RawBatch viewBuffers(long... counts) {
    viewBuffers = counts;
    return this;
  }

  public ArrowBatches.Batch build() {
    FlatBufferBuilder out = new FlatBufferBuilder();
    RecordBatch.startNodesVector(out, nodes.size());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      FieldNode.createFieldNode(out, nodes.get(i)[0], nodes.get(i)[1]);
    }
    int nodeVector = out.endVector();
    RecordBatch.startBuffersVector(out, buffers.size());
    for (int i = buffers.size() - 1; i >= 0; i--) {
      Buffer.createBuffer(out, buffers.get(i)[0], buffers.get(i)[1]);
    }
    int bufferVector = out.endVector();
    int counts = RecordBatch.createVariadicBufferCountsVector(out, viewBuffers);
    int compression =
        codec == null ? 0 : BodyCompression.createBodyCompression(out, codec, (byte) 0);
    int batch =
        RecordBatch.createRecordBatch(out, rows, nodeVector, bufferVector, compression, counts);
    out.finish(
        Message.createMessage(
            out, MetadataVersion.V5, MessageHeader.RecordBatch, batch, body.size(), 0));
    return new ArrowBatches.Batch(out.sizedByteArray(), body.toByteArray());
  }
}

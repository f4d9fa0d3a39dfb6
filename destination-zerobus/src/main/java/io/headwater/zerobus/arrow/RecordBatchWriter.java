package io.headwater.zerobus.arrow;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.google.flatbuffers.FlatBufferBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.BodyCompressionMethod;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;

/** Compresses the buffers of one message into its body, and describes them in its header. */
final class RecordBatchWriter implements AutoCloseable {
  private static final int ALIGNMENT = 8;
  private static final int USUAL_LEVEL = 3;

  /**
   * Small batches mean a quiet site or a slow link, where time is to spare. This level saves them
   * up to a tenth; higher ones save 2% more and take several times as long.
   */
  private static final int SMALL_MESSAGE_LEVEL = 5;

  private static final int SMALL_MESSAGE_BYTES = 128 * 1024;

  /** Stands in place of the original length, ahead of a buffer that ZSTD would not shrink. */
  private static final long NOT_COMPRESSED = -1;

  private final ZstdCompressCtx zstd = new ZstdCompressCtx();
  private final LittleEndianBuffer body = new LittleEndianBuffer();
  private final List<Node> nodes = new ArrayList<>();
  private final List<BufferRange> buffers = new ArrayList<>();

  private record Node(int slots, int nulls) {}

  private record BufferRange(int offset, int length) {}

  RecordBatchWriter(long messageBytes) {
    zstd.setLevel(messageBytes < SMALL_MESSAGE_BYTES ? SMALL_MESSAGE_LEVEL : USUAL_LEVEL);
  }

  /** Starts an array. Its buffers follow, and then its children. */
  void node(int slots, int nulls) {
    nodes.add(new Node(slots, nulls));
  }

  /** Starts an array, and leaves its validity bitmap empty. */
  void nodeWithoutNulls(int slots) {
    node(slots, 0);
    buffer(new byte[0], 0);
  }

  void bitmap(BitSet bits, int slots) {
    int length = (slots + Byte.SIZE - 1) / Byte.SIZE;
    buffer(Arrays.copyOf(bits.toByteArray(), length), length);
  }

  /** Compresses and writes an array's first bytes. An empty buffer takes no bytes of the body. */
  void buffer(byte[] bytes, int length) {
    int offset = body.size();
    if (length > 0) {
      int room = (int) Zstd.compressBound(length);
      body.add(length, Long.BYTES).reserve(room);
      int compressed = zstd.compressByteArray(body.array(), body.size(), room, bytes, 0, length);
      if (compressed < length) {
        body.resize(body.size() + compressed);
      } else {
        body.resize(offset);
        body.add(NOT_COMPRESSED, Long.BYTES).add(bytes, 0, length);
      }
    }
    buffers.add(new BufferRange(offset, body.size() - offset));
    body.add(0, Math.floorMod(-body.size(), ALIGNMENT));
  }

  /** Builds the message. The loops run backwards, since FlatBuffers builds vectors from the end. */
  ArrowMessage finish(int rows) {
    FlatBufferBuilder out = new FlatBufferBuilder();
    RecordBatch.startNodesVector(out, nodes.size());
    for (int i = nodes.size() - 1; i >= 0; i--) {
      FieldNode.createFieldNode(out, nodes.get(i).slots(), nodes.get(i).nulls());
    }
    int nodeVector = out.endVector();
    RecordBatch.startBuffersVector(out, buffers.size());
    for (int i = buffers.size() - 1; i >= 0; i--) {
      Buffer.createBuffer(out, buffers.get(i).offset(), buffers.get(i).length());
    }
    int bufferVector = out.endVector();
    int compression =
        BodyCompression.createBodyCompression(
            out, CompressionType.ZSTD, BodyCompressionMethod.BUFFER);
    int batch = RecordBatch.createRecordBatch(out, rows, nodeVector, bufferVector, compression, 0);
    out.finish(
        Message.createMessage(
            out, MetadataVersion.V5, MessageHeader.RecordBatch, batch, body.size(), 0));
    return new ArrowMessage(out.sizedByteArray(), Arrays.copyOf(body.array(), body.size()), rows);
  }

  @Override
  public void close() {
    zstd.close();
  }
}

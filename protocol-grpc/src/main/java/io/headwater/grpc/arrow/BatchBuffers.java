package io.headwater.grpc.arrow;

import static io.headwater.core.model.Refusal.undecodable;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import io.headwater.core.model.Refusal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.BodyCompressionMethod;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.RecordBatch;
import org.jspecify.annotations.Nullable;

/** Hands out a batch's buffers in their order, decompressed. It checks all their sizes first. */
final class BatchBuffers implements AutoCloseable {
  /** Stands in place of the original length, ahead of a buffer that was left uncompressed. */
  private static final long NOT_COMPRESSED = -1;

  private final RecordBatch batch;
  private final ByteBuffer body;
  private final @Nullable BodyCompression compression;
  private @Nullable ZstdDecompressCtx zstd;
  private long bytes;
  private long decompressedBytes;
  private int next;

  BatchBuffers(RecordBatch batch, ByteBuffer body, int maxBytes) throws Refusal {
    this.batch = batch;
    this.body = body;
    this.compression = batch.compression();
    if (compression != null
        && (compression.method() != BodyCompressionMethod.BUFFER
            || (compression.codec() != CompressionType.ZSTD
                && compression.codec() != CompressionType.LZ4_FRAME))) {
      throw undecodable("the batch is compressed, but not with ZSTD or LZ4_FRAME");
    }
    long sentBytes = 0;
    for (int i = 0; i < batch.buffersLength(); i++) {
      ByteBuffer sent = sent(i);
      long claimed = takeClaimedLength(sent);
      long length = claimed == NOT_COMPRESSED ? sent.remaining() : claimed;
      sentBytes += sent.limit();
      if (sentBytes > body.limit()) {
        throw undecodable("the batch's buffers overlap");
      } else if (length > maxBytes - bytes) {
        throw new Refusal(
            Refusal.Kind.TOO_LARGE,
            "decompressed, the batch is over the limit of " + maxBytes + " bytes");
      }
      bytes += length;
      decompressedBytes += Math.max(0, claimed);
    }
  }

  /** The size of all buffers, once decompressed. */
  long bytes() {
    return bytes;
  }

  /** The part of {@link #bytes} that takes memory beside the message. */
  long decompressedBytes() {
    return decompressedBytes;
  }

  int remaining() {
    return batch.buffersLength() - next;
  }

  ByteBuffer next() throws Refusal {
    if (remaining() <= 0) {
      throw undecodable("the batch has fewer buffers than its schema needs");
    }
    ByteBuffer sent = sent(next++);
    long claimed = takeClaimedLength(sent);
    ByteBuffer plain =
        claimed == NOT_COMPRESSED ? sent.slice() : ByteBuffer.wrap(decompress(sent, (int) claimed));
    return plain.order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
  }

  private ByteBuffer sent(int index) throws Refusal {
    Buffer range = batch.buffers(index);
    if (range.offset() < 0
        || range.length() < 0
        || range.length() > body.limit() - range.offset()) {
      throw undecodable("buffer " + index + " lies outside the message's data_body");
    }
    return body.slice((int) range.offset(), (int) range.length()).order(ByteOrder.LITTLE_ENDIAN);
  }

  private long takeClaimedLength(ByteBuffer sent) throws Refusal {
    if (compression == null || !sent.hasRemaining()) {
      return NOT_COMPRESSED;
    } else if (sent.remaining() < Long.BYTES || sent.getLong(0) < NOT_COMPRESSED) {
      throw undecodable("a compressed buffer does not begin with its length");
    }
    return sent.getLong();
  }

  private byte[] decompress(ByteBuffer packed, int length) throws Refusal {
    byte[] plain = new byte[length];
    boolean isZstd = compression != null && compression.codec() == CompressionType.ZSTD;
    if (length > 0 && !(isZstd ? unzstd(packed, plain) : Lz4Frame.decompress(packed, plain))) {
      throw undecodable(
          "buffer %d is not %s of the length that it states"
              .formatted(next - 1, isZstd ? "ZSTD" : "LZ4_FRAME"));
    }
    return plain;
  }

  /** Decompresses in one call, which needs no window beside the result, whatever a frame asks. */
  private boolean unzstd(ByteBuffer packed, byte[] plain) {
    zstd = zstd == null ? new ZstdDecompressCtx() : zstd;
    int start = packed.arrayOffset() + packed.position();
    try {
      return plain.length
          == zstd.decompressByteArray(
              plain, 0, plain.length, packed.array(), start, packed.remaining());
    } catch (ZstdException damaged) {
      return false;
    }
  }
}

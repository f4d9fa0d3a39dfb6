package io.headwater.kafka.batch;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.headwater.core.text.Sizes;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.kafka.common.compress.Lz4BlockInputStream;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Opens compressed records. A codec's native library loads when its first batch arrives. */
final class Decompressors {
  private static final int GZIP = 1;
  private static final int SNAPPY = 2;
  private static final int LZ4 = 3;
  private static final int ZSTD = 4;

  /** A zstd window of 8 MB, which levels up to 19 stay within. */
  private static final int USUAL_ZSTD_WINDOW_LOG = 23;

  private Decompressors() {}

  /** Decompressed bytes, a piece at a time. */
  interface Pieces extends AutoCloseable {
    /** The next piece, valid until the next call, or null at the end. */
    @Nullable ByteBuffer next() throws IOException, BatchRefusal;

    @Override
    default void close() throws IOException {}
  }

  /**
   * Starts to decompress.
   *
   * @param isFormatZero that format's lz4 frames have a wrong header checksum
   */
  static Pieces open(int codec, ByteBuffer bytes, boolean isFormatZero, DecodeAllowance allowance)
      throws IOException, BatchRefusal {
    allowance.hold(bytes.remaining());
    return switch (codec) {
      case GZIP -> new Streamed(new GZIPInputStream(streamOf(bytes), 8 * Sizes.KB), allowance);
      case SNAPPY -> new SnappyBlocks(bytes, allowance);
      case LZ4 -> new Streamed(lz4(bytes, isFormatZero), allowance);
      case ZSTD -> new Streamed(Zstd.open(streamOf(bytes), allowance.requestBytes()), allowance);
      default ->
          throw new BatchRefusal(
              Errors.UNSUPPORTED_COMPRESSION_TYPE, "codec " + codec + " is unknown");
    };
  }

  private static InputStream lz4(ByteBuffer bytes, boolean isFormatZero) throws IOException {
    try {
      return new Lz4BlockInputStream(bytes, BufferSupplier.NO_CACHING, isFormatZero);
    } catch (RuntimeException badHeader) {
      // Kafka's reader throws the plain class for a reserved bit or an unknown version.
      throw new IOException(badHeader.getMessage(), badHeader);
    }
  }

  private static InputStream streamOf(ByteBuffer bytes) {
    return new ByteArrayInputStream(
        bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
  }

  /** A class of its own, so that no other codec loads zstd's classes. */
  private static final class Zstd {
    static InputStream open(InputStream compressed, int requestBytes) throws IOException {
      int requestLog = Integer.SIZE - Integer.numberOfLeadingZeros(requestBytes - 1);
      return new ZstdInputStreamNoFinalizer(compressed, RecyclingBufferPool.INSTANCE)
          .setLongMax(Math.max(USUAL_ZSTD_WINDOW_LOG, requestLog));
    }
  }

  private static final class Streamed implements Pieces {
    private final InputStream stream;
    private final DecodeAllowance allowance;
    private final byte[] piece = new byte[16 * Sizes.KB];

    Streamed(InputStream stream, DecodeAllowance allowance) {
      this.stream = stream;
      this.allowance = allowance;
    }

    @Override
    public @Nullable ByteBuffer next() throws IOException, BatchRefusal {
      int length = stream.read(piece);
      if (length < 0) {
        return null;
      }
      allowance.inflate(length);
      return ByteBuffer.wrap(piece, 0, length);
    }

    @Override
    public void close() throws IOException {
      stream.close();
    }
  }

  /** Reads snappy: one raw block, or the Java library's header and length-prefixed blocks. */
  private static final class SnappyBlocks implements Pieces {
    private static final long FRAMED_MAGIC = 0x82534e4150505900L;
    private static final int FRAMED_HEADER_BYTES = 16;

    /** The densest element of the format gives 64 bytes for 3. */
    private static final long MAX_RATIO = 22;

    private final ByteBuffer bytes;
    private final DecodeAllowance allowance;
    private final boolean isFramed;
    private byte[] block = {};

    SnappyBlocks(ByteBuffer bytes, DecodeAllowance allowance) {
      this.bytes = bytes;
      this.allowance = allowance;
      this.isFramed = atHeader();
    }

    @Override
    public @Nullable ByteBuffer next() throws IOException, BatchRefusal {
      while (atHeader()) {
        bytes.position(bytes.position() + FRAMED_HEADER_BYTES);
      }
      if (!bytes.hasRemaining()) {
        return null;
      }
      int length = isFramed ? bytes.getInt() : bytes.remaining();
      if (length <= 0 || length > bytes.remaining()) {
        throw new EOFException("a snappy block is cut short");
      }
      int offset = bytes.arrayOffset() + bytes.position();
      bytes.position(bytes.position() + length);
      long claimed =
          Integer.toUnsignedLong(Snappy.uncompressedLength(bytes.array(), offset, length));
      allowance.inflate(claimed);
      if (claimed > MAX_RATIO * length) {
        throw new IOException("a snappy block claims more than it can hold");
      }
      if (claimed > block.length) {
        allowance.hold(claimed - block.length);
        block = new byte[(int) claimed];
      }
      return ByteBuffer.wrap(block, 0, Snappy.uncompress(bytes.array(), offset, length, block, 0));
    }

    private boolean atHeader() {
      return bytes.remaining() >= FRAMED_HEADER_BYTES
          && bytes.getLong(bytes.position()) == FRAMED_MAGIC;
    }
  }
}

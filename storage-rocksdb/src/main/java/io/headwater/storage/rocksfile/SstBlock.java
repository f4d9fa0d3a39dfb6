package io.headwater.storage.rocksfile;

import com.github.luben.zstd.Zstd;
import io.headwater.core.disk.ByteReader;
import io.headwater.core.text.Sizes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/** A block of an SST file, uncompressed: entries, the offsets of some of them, and their count. */
final class SstBlock extends EntryParser {
  /** The bytes after each block, which hold its compression type and its checksum. */
  static final int TRAILER = 5;

  private static final int RAW = 0;
  private static final int LZ4 = 4;
  private static final int ZSTD = 7;
  private static final int RESTART_INTERVAL = 16;
  private static final int VERSION_BYTES = 8;
  private static final int LZ4_BEST_RATIO = 256;

  /** The count's highest bits are flags. */
  private static final int COUNT_MASK = 0x0FFFFFFF;

  private SstBlock(byte[] bytes) {
    super(bytes, entriesEnd(bytes));
  }

  /** The block at an offset, or null. If the trailer names the wrong codec, others are tried. */
  static @Nullable SstBlock at(byte[] file, int offset, int size) {
    int named = file[offset + size];
    for (int compression : new int[] {named, file[offset] == 0 ? RAW : ZSTD, LZ4}) {
      try {
        return new SstBlock(uncompress(file, offset, size, compression));
      } catch (RuntimeException damaged) {
        // Try the next codec.
      }
    }
    return null;
  }

  /** The stored size of the data block that starts at a place, found with no index; or -1. */
  static int measure(byte[] file, int offset) {
    try {
      ByteBuffer buffer = ByteBuffer.wrap(file, offset, file.length - offset);
      if (file[offset] == 0) {
        return rawEnd(file, buffer) - offset;
      }
      long size = new ByteReader(buffer).varint();
      int at = buffer.position();
      long stored =
          isZstd(file, at)
              ? Zstd.findFrameCompressedSize(file, at, file.length - at)
              : LZ4Factory.safeInstance()
                  .fastDecompressor()
                  .decompress(file, at, new byte[lz4Size(size, file.length - at)], 0, (int) size);
      return stored > 0 && at + stored < file.length ? (int) (at + stored - offset) : -1;
    } catch (RuntimeException noBlock) {
      return -1;
    }
  }

  @Override
  Layout parse(ByteBuffer buffer, byte[] previousKey) {
    ByteReader in = new ByteReader(buffer);
    int shared = Math.toIntExact(in.varint());
    int own = in.count();
    int size = in.count();
    int valueAt = buffer.position() + own;
    Objects.checkFromIndexSize(valueAt, size, end);
    Objects.checkIndex(shared, previousKey.length + 1);
    byte[] key = Arrays.copyOf(previousKey, shared + own - VERSION_BYTES);
    buffer.get(key, shared, own - VERSION_BYTES);
    boolean deletes = size == 0 && buffer.get() == 0;
    return new Layout(deletes ? Action.DELETE : Action.PUT, key, valueAt, valueAt + size);
  }

  @Override
  long versionAt(int valueAt, int index) {
    return valueAt < VERSION_BYTES
        ? 0
        : LogFile.little(bytes).getLong(valueAt - VERSION_BYTES) >>> Byte.SIZE;
  }

  /** No entry starts with 0, but the offset list does: it marks the end if the count is bad. */
  @Override
  boolean endsAt(int at) {
    return at == end || (end == bytes.length && at + 4 <= end && isOffsetList(at));
  }

  private boolean isOffsetList(int at) {
    return LogFile.little(bytes).getInt(at) == 0 && end - at <= 8 + at / RESTART_INTERVAL;
  }

  private static int entriesEnd(byte[] bytes) {
    ByteBuffer buffer = LogFile.little(bytes);
    long end = bytes.length - 4 - 4L * (buffer.getInt(bytes.length - 4) & COUNT_MASK);
    boolean plausible = end >= 0 && end < bytes.length - 4 && buffer.getInt((int) end) == 0;
    return plausible ? (int) end : bytes.length;
  }

  private static int rawEnd(byte[] file, ByteBuffer buffer) {
    ByteReader in = new ByteReader(buffer);
    int count = 0;
    for (; buffer.getShort(buffer.position()) != 0; count++) {
      in.varint();
      int skipped = in.count() + in.count();
      buffer.position(buffer.position() + skipped);
    }
    int restarts = (count + RESTART_INTERVAL - 1) / RESTART_INTERVAL;
    int end = buffer.position() + 4 * restarts + 4;
    if (count == 0 || end >= file.length) {
      throw new IllegalArgumentException("not a data block");
    }
    return end;
  }

  private static byte[] uncompress(byte[] file, int offset, int stored, int compression) {
    if (compression == RAW) {
      return Arrays.copyOfRange(file, offset, offset + stored);
    }
    ByteBuffer buffer = ByteBuffer.wrap(file, offset, stored);
    long size = new ByteReader(buffer).varint();
    int at = buffer.position();
    if (compression == LZ4 && !isZstd(file, at)) {
      byte[] block = new byte[lz4Size(size, buffer.remaining())];
      LZ4Factory.safeInstance()
          .safeDecompressor()
          .decompress(file, at, buffer.remaining(), block, 0);
      return block;
    }
    // The size is stored twice, so a damaged one never decides how much memory is taken.
    if (compression != ZSTD || Zstd.getFrameContentSize(file, at, buffer.remaining()) != size) {
      throw new IllegalArgumentException("not a compressed block");
    }
    byte[] block = new byte[Math.toIntExact(size)];
    Zstd.decompressByteArray(block, 0, block.length, file, at, buffer.remaining());
    return block;
  }

  private static int lz4Size(long claimed, int stored) {
    long most = Math.min((long) LZ4_BEST_RATIO * stored, 32L * Sizes.MB);
    return (int) Objects.checkIndex(claimed, most + 1);
  }

  private static boolean isZstd(byte[] file, int at) {
    return LogFile.little(file).getInt(at) == 0xFD2FB528;
  }
}

package io.headwater.grpc.arrow;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;

/**
 * Decompresses an LZ4 frame straight into an array of its known size. lz4-java's reader cannot
 * serve: it refuses blocks that refer to earlier ones, which Arrow's C++ library writes, and it
 * allocates up to 8 MB for each frame, however small.
 */
final class Lz4Frame {
  private static final XXHash32 CHECKSUM = XXHashFactory.safeInstance().hash32();
  private static final int MAGIC = 0x184D2204;
  private static final int MIN_MATCH = 4;

  // The bits of the frame's flags. The mask has the version, a reserved bit and the dictionary.
  private static final int FIXED_MASK = 0xC3;
  private static final int VERSION_1 = 0x40;
  private static final int BLOCK_CHECKSUM = 0x10;
  private static final int CONTENT_SIZE = 0x08;
  private static final int CONTENT_CHECKSUM = 0x04;

  private Lz4Frame() {}

  /** Returns whether the bytes are one sound frame that fills {@code plain} exactly. */
  static boolean decompress(ByteBuffer packed, byte[] plain) {
    try {
      return readFrame(packed.slice().order(ByteOrder.LITTLE_ENDIAN), plain);
    } catch (IndexOutOfBoundsException | BufferUnderflowException | IllegalArgumentException e) {
      return false;
    }
  }

  private static boolean readFrame(ByteBuffer in, byte[] plain) {
    int magic = in.getInt();
    int flags = in.getShort();
    if (magic != MAGIC
        || (flags & FIXED_MASK) != VERSION_1
        || ((flags & CONTENT_SIZE) != 0 && in.getLong() != plain.length)) {
      return false;
    }
    int headerChecksum = checksum(in.slice(Integer.BYTES, in.position() - Integer.BYTES));
    if (in.get() != (byte) (headerChecksum >> Byte.SIZE)) {
      return false;
    }
    int end = 0;
    for (int header = in.getInt(); header != 0; header = in.getInt()) {
      ByteBuffer block = in.slice(in.position(), header & Integer.MAX_VALUE);
      in.position(in.position() + block.limit());
      if ((flags & BLOCK_CHECKSUM) != 0 && in.getInt() != checksum(block)) {
        return false;
      }
      end = header < 0 ? copy(block, block.limit(), plain, end) : readBlock(block, plain, end);
    }
    return end == plain.length
        && ((flags & CONTENT_CHECKSUM) == 0 || in.getInt() == checksum(ByteBuffer.wrap(plain)))
        && !in.hasRemaining();
  }

  /** Reads literal runs, each but the last followed by a match, and returns the output's end. */
  private static int readBlock(ByteBuffer block, byte[] plain, int start) {
    int end = start;
    while (true) {
      int token = block.get() & 0xFF;
      end = copy(block, length(token >> 4, block), plain, end);
      if (!block.hasRemaining()) {
        return end;
      }
      int distance = (block.get() & 0xFF) | ((block.get() & 0xFF) << Byte.SIZE);
      if (distance == 0) {
        throw new IllegalArgumentException();
      }
      // Byte by byte, since a match may overlap what it writes.
      for (long left = MIN_MATCH + (long) length(token & 0x0F, block); left > 0; left--, end++) {
        plain[end] = plain[end - distance];
      }
    }
  }

  private static int length(int inToken, ByteBuffer block) {
    long length = inToken;
    for (int more = inToken == 0x0F ? 0xFF : 0; more == 0xFF; length += more) {
      more = block.get() & 0xFF;
    }
    return (int) Math.min(length, Integer.MAX_VALUE);
  }

  private static int copy(ByteBuffer from, int length, byte[] plain, int end) {
    from.get(plain, end, length);
    return end + length;
  }

  private static int checksum(ByteBuffer bytes) {
    return CHECKSUM.hash(bytes.array(), bytes.arrayOffset(), bytes.limit(), 0);
  }
}

package io.headwater.rest;

import io.headwater.core.text.Sizes;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A body as it arrives. It grows in blocks with the bytes that came, never with a length that was
 * claimed. One thread at a time uses it.
 */
final class RequestBody {
  static final int BLOCK_BYTES = 64 * Sizes.KB;

  private final List<byte[]> blocks = new ArrayList<>(1);
  private int size;
  private int freeInLastBlock;

  void append(Buffer chunk) {
    int length = chunk.length();
    int fitting = Math.min(length, freeInLastBlock);
    if (fitting > 0) {
      byte[] last = blocks.get(blocks.size() - 1);
      chunk.getBytes(0, fitting, last, last.length - freeInLastBlock);
      freeInLastBlock -= fitting;
    }
    int rest = length - fitting;
    if (rest > 0) {
      byte[] block = new byte[Math.max(rest, Math.min(size, BLOCK_BYTES))];
      chunk.getBytes(fitting, length, block, 0);
      blocks.add(block);
      freeInLastBlock = block.length - rest;
    }
    size += length;
  }

  int size() {
    return size;
  }

  /** Hands over the bytes and keeps none, so that a large body is not held twice. */
  byte[] take() {
    byte[] whole = blocks.size() == 1 ? blocks.get(0) : join();
    blocks.clear();
    return whole;
  }

  private byte[] join() {
    ByteBuffer whole = ByteBuffer.allocate(size);
    for (byte[] block : blocks) {
      whole.put(block, 0, Math.min(block.length, whole.remaining()));
    }
    return whole.array();
  }
}

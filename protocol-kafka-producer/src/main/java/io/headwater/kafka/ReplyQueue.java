package io.headwater.kafka;

import io.headwater.core.text.Sizes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** A connection's unanswered requests, whose replies leave in the order that they came. */
final class ReplyQueue {
  static final int MAX_UNANSWERED = 1024;
  private static final int MAX_HELD_BYTES = Sizes.MB;

  private final Deque<PendingReply> waiting = new ArrayDeque<>(4);
  private long heldBytes;

  void add(PendingReply reply) {
    waiting.add(reply);
    heldBytes += reply.heldBytes();
  }

  /** Removes the replies that may leave now, and returns them framed for one write. */
  ByteBuf takeReady() {
    ByteBuf framed = Unpooled.EMPTY_BUFFER;
    while (!waiting.isEmpty() && waiting.getFirst().ready().isDone()) {
      PendingReply reply = waiting.removeFirst();
      heldBytes -= reply.heldBytes();
      ByteBuffer encoded = reply.encoder().get();
      if (encoded != null) {
        if (!framed.isReadable()) {
          framed = Unpooled.buffer(Integer.BYTES + encoded.remaining());
        }
        framed.writeInt(encoded.remaining()).writeBytes(encoded);
      }
    }
    return framed;
  }

  boolean isFull() {
    return waiting.size() >= MAX_UNANSWERED || heldBytes >= MAX_HELD_BYTES;
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  long heldBytes() {
    return heldBytes;
  }
}

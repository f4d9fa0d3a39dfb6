package io.headwater.kafka;

import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.text.Sizes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.vertx.core.Vertx;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A connection's replies, from their requests until they have left, in the order that the requests
 * came. Its event loop owns it.
 */
final class ReplyQueue {
  static final int MAX_UNANSWERED = 1024;
  private static final int MAX_WAITING_BYTES = Sizes.MB;
  private static final int MAX_UNSENT_BYTES = 256 * Sizes.KB;

  /** Some clients drop the replies that they read together with the end of the stream. */
  private static final long HALF_CLOSE_DELAY_MILLIS = 50;

  private static final long LINGER_MILLIS = 1000;

  private final AdmittedSocket socket;
  private final Deque<PendingReply> waiting = new ArrayDeque<>(4);
  private long waitingBytes;
  private long unsentBytes;
  private long lastSentNanos;
  private boolean ending;

  ReplyQueue(AdmittedSocket socket) {
    this.socket = socket;
  }

  void add(PendingReply reply) {
    waiting.add(reply);
    waitingBytes += reply.heldBytes();
  }

  /** Sends the ready replies in one write, and runs {@code onSent} when that ends or fails. */
  void sendReady(Runnable onSent) {
    ByteBuf framed = Unpooled.EMPTY_BUFFER;
    while (!waiting.isEmpty() && waiting.getFirst().ready().isDone()) {
      PendingReply reply = waiting.removeFirst();
      waitingBytes -= reply.heldBytes();
      ByteBuffer encoded = reply.encoder().get();
      if (encoded != null) {
        if (!framed.isReadable()) {
          framed = Unpooled.buffer(Integer.BYTES + encoded.remaining());
        }
        framed.writeInt(encoded.remaining()).writeBytes(encoded);
      }
    }
    if (framed.isReadable() && socket.channel().isOpen()) {
      write(framed, onSent);
    }
  }

  boolean isFull() {
    return waiting.size() >= MAX_UNANSWERED
        || waitingBytes >= MAX_WAITING_BYTES
        || unsentBytes >= MAX_UNSENT_BYTES;
  }

  boolean isAllAnswered() {
    return waiting.isEmpty();
  }

  long heldBytes() {
    return waitingBytes + unsentBytes;
  }

  /** How long the peer has left its replies unread. */
  long blockedNanos(long nowNanos) {
    return unsentBytes == 0 ? 0 : nowNanos - lastSentNanos;
  }

  /** Asks the peer to close, since closing on unread requests would reset and lose our replies. */
  void endIfSent(Vertx vertx) {
    if (unsentBytes == 0 && !ending) {
      ending = true;
      vertx.setTimer(HALF_CLOSE_DELAY_MILLIS, timer -> socket.endOutput());
      vertx.setTimer(LINGER_MILLIS, timer -> socket.close());
    }
  }

  private void write(ByteBuf bytes, Runnable onSent) {
    int length = bytes.readableBytes();
    if (unsentBytes == 0) {
      lastSentNanos = System.nanoTime();
    }
    unsentBytes += length;
    ChannelFuture written = socket.channel().writeAndFlush(bytes);
    written.addListener(
        sent -> {
          unsentBytes -= length;
          lastSentNanos = System.nanoTime();
          onSent.run();
        });
  }
}

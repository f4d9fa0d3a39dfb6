package io.headwater.kafka;

import io.headwater.core.net.AdmittedSocket;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Vertx;

/** Writes a connection's replies, and ends its output. Its event loop owns it. */
final class ReplyWriter {
  /** Some clients drop the replies that they read together with the end of the stream. */
  private static final long HALF_CLOSE_DELAY_MILLIS = 50;

  private static final long LINGER_MILLIS = 1000;

  private final AdmittedSocket socket;
  private final Vertx vertx;
  private long unsentBytes;
  private long lastSentNanos;
  private boolean ending;

  ReplyWriter(AdmittedSocket socket, Vertx vertx) {
    this.socket = socket;
    this.vertx = vertx;
  }

  /** Calls back when the bytes have left, or never will. */
  void write(ByteBuf bytes, Runnable onSent) {
    int length = bytes.readableBytes();
    if (unsentBytes == 0) {
      lastSentNanos = System.nanoTime();
    }
    unsentBytes += length;
    socket
        .channel()
        .writeAndFlush(bytes)
        .addListener(
            sent -> {
              unsentBytes -= length;
              lastSentNanos = System.nanoTime();
              onSent.run();
            });
  }

  long unsentBytes() {
    return unsentBytes;
  }

  /** How long the peer has left its replies unread. */
  long blockedNanos(long nowNanos) {
    return unsentBytes == 0 ? 0 : nowNanos - lastSentNanos;
  }

  /** Asks the peer to close, since closing on unread requests would reset and lose our replies. */
  void end() {
    if (!ending) {
      ending = true;
      vertx.setTimer(HALF_CLOSE_DELAY_MILLIS, timer -> socket.endOutput());
      vertx.setTimer(LINGER_MILLIS, timer -> socket.close());
    }
  }
}

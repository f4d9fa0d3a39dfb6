package io.headwater.kafka;

import io.headwater.core.model.FatalErrors;
import io.headwater.core.net.SocketAdmission;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.vertx.core.Vertx;
import io.vertx.core.internal.net.NetSocketInternal;
import java.util.function.Consumer;

/**
 * A socket, with the few things that need Vert.x's internals: reads without a copy, a pause that
 * buffers nothing behind the budget's back, and a half-close. Belongs to its event loop.
 */
final class Wire {
  /** Some clients drop the replies that they read together with the end of the stream. */
  private static final long HALF_CLOSE_DELAY_MILLIS = 50;

  private static final long LINGER_MILLIS = 1000;

  private final NetSocketInternal socket;
  private final Channel channel;
  private final SocketAdmission.AdmittedSocket visit;
  private final Vertx vertx;
  private long unsentBytes;
  private long lastSentNanos;
  private boolean ending;

  Wire(NetSocketInternal socket, SocketAdmission.AdmittedSocket visit, Vertx vertx) {
    this.visit = visit;
    this.socket = socket;
    this.channel = socket.channelHandlerContext().channel();
    this.vertx = vertx;
  }

  /** The bytes are valid only during the call. */
  void open(Consumer<ByteBuf> onBytes, Runnable onClosed) {
    socket.messageHandler(
        message -> {
          ByteBuf bytes = (ByteBuf) message;
          try {
            onBytes.accept(bytes);
          } finally {
            bytes.release();
          }
        });
    socket.exceptionHandler(
        failure -> {
          FatalErrors.check(failure);
          close();
        });
    socket.closeHandler(closed -> onClosed.run());
  }

  /** From now on, the budget bounds what it sends. */
  void admit() {
    visit.setUnauthenticated(false);
  }

  boolean isTurnedAway() {
    return visit.isRefused();
  }

  void setReading(boolean reading) {
    channel.config().setAutoRead(reading);
  }

  /** Calls back when the bytes have left, or never will. */
  void write(ByteBuf bytes, Runnable onSent) {
    int length = bytes.readableBytes();
    if (unsentBytes == 0) {
      lastSentNanos = System.nanoTime();
    }
    unsentBytes += length;
    socket
        .writeMessage(bytes)
        .onComplete(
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
      vertx.setTimer(HALF_CLOSE_DELAY_MILLIS, timer -> visit.endOutput());
      vertx.setTimer(LINGER_MILLIS, timer -> close());
    }
  }

  /** Closes now. Vert.x's own close would wait for a peer that does not read. */
  void close() {
    socket.channelHandlerContext().close().addListener(closed -> {});
  }
}

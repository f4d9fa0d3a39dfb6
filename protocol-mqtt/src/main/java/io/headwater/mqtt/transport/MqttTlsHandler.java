package io.headwater.mqtt.transport;

import io.headwater.mqtt.packet.CloseReason;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/** Netty's TLS handler, which reports its end as a close reason and keeps no spare buffer. */
final class MqttTlsHandler extends SslHandler {
  private final Consumer<CloseReason> end;
  private boolean failed;

  MqttTlsHandler(SSLEngine engine, Executor handshakes, Consumer<CloseReason> end) {
    super(engine, handshakes);
    this.end = end;
    // The connection has one deadline for the handshake and the CONNECT.
    setHandshakeTimeoutMillis(0);
    sslCloseFuture()
        .addListener(
            closed -> {
              if (closed.isSuccess()) {
                end.accept(CloseReason.GONE);
              }
            });
  }

  long heldBytes() {
    return actualReadableBytes();
  }

  /** Whether no more input can be decrypted. */
  boolean isOver() {
    return failed || sslCloseFuture().isDone();
  }

  void fail() {
    failed = true;
    Throwable cause = handshakeFuture().cause();
    if (cause instanceof NotSslRecordException) {
      // The exception's message quotes the sender's bytes, which may hold a password.
      end.accept(CloseReason.refused("this listener needs TLS, and the sender used none"));
    } else if (cause instanceof SSLException) {
      end.accept(CloseReason.refused("the TLS handshake failed: " + cause.getMessage()));
    } else {
      end.accept(handshakeFuture().isSuccess() ? CloseReason.DAMAGED_RECORD : CloseReason.GONE);
    }
  }

  void sendClose() {
    // Until the handshake is done, the engine may be locked by the handshake thread.
    if (handshakeFuture().isSuccess()) {
      closeOutbound().addListener(sent -> failed = true);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) throws Exception {
    ByteBuf unfinished = internalBuffer();
    if (unfinished.isReadable()
        && unfinished.refCnt() == 1
        && unfinished.capacity() > 2 * unfinished.readableBytes()) {
      unfinished.discardReadBytes().capacity(unfinished.readableBytes());
    }
    super.channelReadComplete(context);
  }
}

package io.headwater.rest;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;

/**
 * Sits next to the socket and does two things that Vert.x's API does not.
 *
 * <p>It stops reading at once, where a paused request goes on buffering outside the budget. And it
 * lingers: closing a socket that has unread input resets it, which can destroy a refusal before its
 * sender has read it, so the input is thrown away until the sender hangs up.
 */
final class SocketValve extends ChannelDuplexHandler {
  private final Channel channel;
  private boolean reading = true;
  private boolean discarding;
  private boolean mayLinger = true;

  private SocketValve(Channel channel) {
    this.channel = channel;
  }

  static SocketValve install(Channel channel) {
    SocketValve valve = new SocketValve(channel);
    valve.channel.pipeline().addFirst(valve);
    return valve;
  }

  void setReading(boolean wanted) {
    if (reading != wanted) {
      reading = wanted;
      channel.config().setAutoRead(wanted);
    }
  }

  /** Whether replies pile up because the sender does not read them. */
  boolean isBackedUp() {
    return !channel.isWritable();
  }

  /** Throws away all further input, and leaves closing to the sender or to {@link #closeNow}. */
  void linger() {
    discarding = true;
    reading = true;
    channel.config().setAutoRead(true);
  }

  /** Lets the server's shutdown close the socket. */
  void stopLingering() {
    mayLinger = false;
  }

  void closeNow() {
    stopLingering();
    channel
        .pipeline()
        .firstContext()
        .close()
        .addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    if (discarding) {
      ReferenceCountUtil.release(bytes);
      return;
    }
    context.fireChannelRead(bytes);
    // Vert.x turns reading off and on by itself, around pipelined requests.
    if (discarding || !reading) {
      channel.config().setAutoRead(discarding);
    }
  }

  @Override
  public void read(ChannelHandlerContext context) {
    if (reading) {
      context.read();
    }
  }

  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    if (discarding && mayLinger) {
      channel.closeFuture().addListener(closed -> promise.trySuccess());
    } else {
      context.close(promise).addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
    }
  }
}

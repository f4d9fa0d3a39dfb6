package io.headwater.rest;

import io.headwater.core.net.Channels;
import io.headwater.core.text.Sizes;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ByteProcessor;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A connection's first Netty handler, which does three things that Vert.x's API does not.
 *
 * <p>It stops reading at once, where a paused request goes on buffering outside the budget. It
 * decodes no further while a request waits for its answer, where pipelined ones would pile up
 * without bound. And it lingers: closing a socket that has unread input resets it, which can
 * destroy a refusal before its sender has read it, so the input is thrown away until the sender
 * hangs up.
 */
final class SocketValve extends ChannelDuplexHandler {
  /** The bytes decoded at a time, since tiny requests take many times their size as objects. */
  private static final int SLICE_BETWEEN_REQUESTS = 2 * Sizes.KB;

  private static final int SLICE_WITHIN_A_REQUEST = 16 * Sizes.KB;

  private final Channel channel;

  /** The rest of the last read. The socket is not read while there is any. */
  private final Deque<ByteBuf> held = new ArrayDeque<>(1);

  private int unanswered;
  private boolean withinRequest;
  private boolean hasBegunRequest;
  private boolean reading = true;
  private boolean discarding;
  private boolean mayLinger = true;

  private SocketValve(Channel channel) {
    this.channel = channel;
  }

  static SocketValve install(Channel channel) {
    SocketValve valve = new SocketValve(channel);
    String decoder = channel.pipeline().context(HttpRequestDecoder.class).name();
    channel.pipeline().addFirst(valve).addBefore(decoder, null, valve.new RequestStart());
    channel.pipeline().addAfter(decoder, null, valve.new RequestCounter());
    return valve;
  }

  void setReading(boolean wanted) {
    if (reading != wanted) {
      reading = wanted;
      if (wanted) {
        resume();
      } else {
        channel.config().setAutoRead(false);
      }
    }
  }

  /** Says that a whole request has had its answer. */
  void answered() {
    if (--unanswered == 0 && !held.isEmpty()) {
      resume();
    }
  }

  /** Whether more than blank lines has come since the last request's end. */
  boolean hasBegunRequest() {
    return hasBegunRequest;
  }

  /** Whether replies pile up because the sender does not read them. */
  boolean isBackedUp() {
    return !channel.isWritable();
  }

  /** Throws away all further input, and leaves closing to the sender or to {@link #closeNow}. */
  void linger() {
    discarding = true;
    reading = true;
    resume();
  }

  /** Lets the server's shutdown close the socket. */
  void stopLingering() {
    mayLinger = false;
  }

  void closeNow() {
    stopLingering();
    Channels.abort(channel);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    held.add((ByteBuf) bytes);
    feed(context);
    // Vert.x turns reading off and on by itself, around pipelined requests.
    if (discarding || !wantsMore()) {
      channel.config().setAutoRead(discarding);
    }
  }

  @Override
  public void read(ChannelHandlerContext context) {
    if (wantsMore()) {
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

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    dropHeld();
  }

  private boolean wantsMore() {
    return reading && held.isEmpty();
  }

  /** Resumes in a later task, since the caller may be inside the decoder. */
  private void resume() {
    channel.eventLoop().execute(this::feedAndRead);
  }

  private void feedAndRead() {
    ChannelHandlerContext context = channel.pipeline().context(this);
    if (context != null && !held.isEmpty()) {
      feed(context);
      context.fireChannelReadComplete();
    }
    if (wantsMore()) {
      channel.config().setAutoRead(true);
      channel.read();
    }
  }

  private void feed(ChannelHandlerContext context) {
    while (!held.isEmpty() && reading && unanswered == 0 && !discarding) {
      int slice = withinRequest ? SLICE_WITHIN_A_REQUEST : SLICE_BETWEEN_REQUESTS;
      context.fireChannelRead(
          held.element().readableBytes() <= slice
              ? held.remove()
              : held.element().readRetainedSlice(slice));
    }
    if (discarding) {
      dropHeld();
    }
  }

  private void dropHeld() {
    while (!held.isEmpty()) {
      held.remove().release();
    }
  }

  /** Notes that a request has begun. It sits between TLS and the decoder. */
  private final class RequestStart extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      hasBegunRequest =
          hasBegunRequest || ((ByteBuf) bytes).forEachByte(ByteProcessor.FIND_NON_CRLF) >= 0;
      context.fireChannelRead(bytes);
    }
  }

  /** Counts the requests that have ended. It sits behind the decoder. */
  private final class RequestCounter extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object decoded) {
      withinRequest = !(decoded instanceof LastHttpContent);
      if (!withinRequest) {
        hasBegunRequest = false;
        unanswered++;
      }
      context.fireChannelRead(decoded);
    }
  }
}

package io.headwater.grpc.server;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/** All that goes out on one HTTP/2 stream. The caller flushes. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty closes a stream whose write fails.
final class ReplyWriter {
  private static final int MAX_UNREAD_REPLIES = 256;

  /** A refused client gets this long to stop sending, since a reset could hide the refusal. */
  private static final long LINGER_MILLIS = 1000;

  private final Http2ConnectionHandler http2;
  private final ChannelHandlerContext channel;
  private final Http2Stream stream;
  private final Runnable onDrained;
  private int unread;
  private int owed;

  /** Runs {@code onDrained} when a client that was behind has read its replies. */
  ReplyWriter(
      Http2ConnectionHandler http2,
      ChannelHandlerContext channel,
      Http2Stream stream,
      Runnable onDrained) {
    this.http2 = http2;
    this.channel = channel;
    this.stream = stream;
    this.onDrained = onDrained;
  }

  void begin() {
    if (isOpen() && !stream.isHeadersSent()) {
      http2.encoder().writeHeaders(channel, stream.id(), head(), 0, false, channel.newPromise());
    }
  }

  void send(byte[] message) {
    if (!isOpen()) {
      return;
    }
    begin();
    ByteBuffer framed = ByteBuffer.allocate(Deframer.PREFIX_BYTES + message.length);
    framed.put((byte) 0).putInt(message.length).put(message);
    ChannelPromise written = channel.newPromise();
    unread++;
    written.addListener(
        done -> {
          if (unread-- == MAX_UNREAD_REPLIES) {
            onDrained.run();
          }
        });
    http2
        .encoder()
        .writeData(channel, stream.id(), Unpooled.wrappedBuffer(framed.array()), 0, false, written);
  }

  boolean isBackedUp() {
    return unread >= MAX_UNREAD_REPLIES;
  }

  void end(CallStatus outcome) {
    end(outcome.addTo(stream.isHeadersSent() ? new DefaultHttp2Headers() : head()));
  }

  /** For a request that is not gRPC, whose client would take a 200 for success. */
  void endWithHttpStatus(String status, CallStatus outcome) {
    end(outcome.addTo(head().status(status)));
  }

  /** Lets the client send more, for all that it has sent. */
  void giveCredit() {
    try {
      var flow = http2.decoder().flowController();
      if (stream.state() != Http2Stream.State.CLOSED) {
        flow.consumeBytes(stream, owed);
      }
      owed = 0;
    } catch (Http2Exception e) {
      http2.onError(channel, false, e);
    }
  }

  void owe(int bytes) {
    owed += bytes;
  }

  private void end(Http2Headers trailers) {
    if (!isOpen()) {
      return;
    }
    http2.encoder().writeHeaders(channel, stream.id(), trailers, 0, true, channel.newPromise());
    if (stream.state().remoteSideOpen()) {
      channel.executor().schedule(this::reset, LINGER_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void reset() {
    if (stream.state() != Http2Stream.State.CLOSED) {
      // NO_ERROR says that the whole response has been sent.
      Http2Error error = unread == 0 ? Http2Error.NO_ERROR : Http2Error.CANCEL;
      http2.resetStream(channel, stream.id(), error.code(), channel.newPromise());
      http2.flush(channel);
    }
  }

  private boolean isOpen() {
    return stream.state().localSideOpen() && !stream.isResetSent();
  }

  private static Http2Headers head() {
    return new DefaultHttp2Headers()
        .status("200")
        .set("content-type", "application/grpc")
        .set("grpc-accept-encoding", "gzip");
  }
}

package io.headwater.core.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2ConnectionDecoder;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameListenerDecorator;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2LocalFlowController;
import io.netty.handler.codec.http2.Http2Settings;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.vertx.core.Handler;
import io.vertx.core.http.QueryParamDecoderConfig;
import io.vertx.core.http.impl.HttpServerRequestImpl;
import io.vertx.core.http.impl.HttpServerStream;
import io.vertx.core.http.impl.http2.codec.Http2ServerConnectionImpl;
import io.vertx.core.http.impl.http2.codec.VertxHttp2ConnectionHandler;
import io.vertx.core.http.impl.http2.codec.VertxHttp2ConnectionHandlerBuilder;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.http.QueryParamDecoder;
import io.vertx.core.net.impl.VertxHandler;
import io.vertx.core.tracing.TracingPolicy;
import java.io.EOFException;
import java.util.List;
import java.util.function.Function;

/**
 * Vert.x's HTTP/2 on a socket that is already admitted, with the controls that its API lacks. An
 * HttpServer cannot serve here: it shows an HTTP/2 connection only after the peer's preface, too
 * late to count it or to add TLS. The socket's event loop owns it.
 *
 * <p>The handler's {@code onFailure} gets an {@link Http2Exception} for each breach of HTTP/2 or of
 * its limits, and an {@link EOFException} if the peer hangs up within a frame with no stream open.
 */
public final class Http2Channel {
  /** The stream id that stands for the whole connection. */
  public static final int CONNECTION = 0;

  private static final QueryParamDecoder QUERIES =
      new QueryParamDecoder(new QueryParamDecoderConfig());

  private final ContextInternal context;
  private final Channel channel;
  private final Handler<Throwable> log;
  private final Codec codec;
  private final ConnectionHandler.Http handler;

  /** Sends the server's preface, and serves the handler that {@code handlers} makes. */
  Http2Channel(
      ContextInternal context,
      Channel channel,
      Http2Settings settings,
      Function<Http2Channel, ConnectionHandler.Http> handlers,
      Handler<Throwable> log) {
    this.context = context;
    this.channel = channel;
    this.log = log;
    this.codec = new CodecBuilder().codecFor(settings);
    this.handler = handlers.apply(this);
    channel.pipeline().replace(VertxHandler.class, "handler", codec);
    // Vert.x flushes after every write, which would cost a packet for each part of a reply.
    channel.pipeline().addBefore("handler", null, new FlushConsolidationHandler(256, true));
    channel.flush();
  }

  /**
   * Grants or withholds flow-control credit, for a stream or the {@link #CONNECTION}. Without it
   * the peer can send at most one more window. Unlike the bytes of a paused request, which Vert.x
   * queues out of sight, those bytes still reach the request's handler.
   */
  public void setReceiving(int streamId, boolean isReceiving) {
    Http2Stream stream = codec.connection().stream(streamId);
    if (stream == null) {
      return;
    }
    Http2LocalFlowController flow = codec.decoder().flowController();
    int change = (isReceiving ? flow.initialWindowSize() : 0) - flow.initialWindowSize(stream);
    if (change != 0) {
      try {
        flow.incrementWindowSize(stream, change);
      } catch (Http2Exception e) {
        codec.onError(codec.context(), true, e);
      }
      channel.flush();
    }
  }

  /** Resets a stream, unless it has closed. */
  public void reset(int streamId, Http2Error error) {
    if (codec.connection().stream(streamId) != null) {
      codec
          .resetStream(codec.context(), streamId, error.code(), channel.newPromise())
          .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
      channel.flush();
    }
  }

  /** Whether the peer has sent a part of its preface or of a frame, and not the rest. */
  public boolean isMidFrame() {
    return codec.isMidFrame();
  }

  /** Sends GOAWAY, and closes when the streams have ended or the stop's grace has passed. */
  public void shutDown() {
    channel.close().addListener(closed -> {});
  }

  private Http2ServerConnectionImpl newConnection(
      VertxHttp2ConnectionHandler<Http2ServerConnectionImpl> owner) {
    // The connection gets no compression, tracing or metrics.
    Http2ServerConnectionImpl connection =
        new Http2ServerConnectionImpl(
            context, context::duplicate, owner, null, TracingPolicy.IGNORE, null, null);
    // Replace Vert.x's own log of a failure, which would quote what was sent.
    connection.exceptionHandler(log);
    connection.streamHandler(this::readRequest);
    return connection;
  }

  /** Hands a stream's request to the handler. The zeros are limits for forms, unused here. */
  private void readRequest(HttpServerStream stream) {
    new HttpServerRequestImpl(
            handler::onRequest, stream, stream.context(), false, 0, 0, 0, QUERIES, "")
        .init();
  }

  private final class CodecBuilder
      extends VertxHttp2ConnectionHandlerBuilder<Http2ServerConnectionImpl> {
    Codec codecFor(Http2Settings settings) {
      server(true).gracefulShutdownTimeoutMillis(SocketServer.STOP_GRACE.toMillis());
      initialSettings(settings);
      return (Codec) build();
    }

    @Override
    protected Codec build(
        Http2ConnectionDecoder decoder, Http2ConnectionEncoder encoder, Http2Settings settings) {
      Codec built = new Codec(decoder, encoder, settings);
      decoder.frameListener(built);
      return built;
    }
  }

  /** Vert.x's handler, made to report what Netty refuses by itself. */
  private final class Codec extends VertxHttp2ConnectionHandler<Http2ServerConnectionImpl> {
    private boolean hasSpoken;

    Codec(Http2ConnectionDecoder decoder, Http2ConnectionEncoder encoder, Http2Settings settings) {
      super(Http2Channel.this::newConnection, false, decoder, encoder, settings);
      addHandler(
          connection -> {
            decoder.frameListener(new AnyAuthority(connection));
            context.dispatch(connection, handler::onConnected);
          });
    }

    boolean isMidFrame() {
      return hasSpoken && (!decoder().prefaceReceived() || actualReadableBytes() > 0);
    }

    @Override
    protected void decode(ChannelHandlerContext ctx, ByteBuf input, List<Object> out)
        throws Exception {
      hasSpoken |= input.isReadable();
      super.decode(ctx, input, out);
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) throws Exception {
      if (connection().numActiveStreams() == 0 && isMidFrame()) {
        handler.onFailure(new EOFException());
      }
      super.channelInactive(ctx);
    }

    @Override
    public void onError(ChannelHandlerContext ctx, boolean outbound, Throwable cause) {
      if (!outbound) {
        Http2Exception breach = Http2CodecUtil.getEmbeddedHttp2Exception(cause);
        handler.onFailure(breach != null ? breach : new Http2Exception(Http2Error.INTERNAL_ERROR));
      }
      super.onError(ctx, outbound, cause);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) throws Exception {
      log.handle(cause);
      super.exceptionCaught(ctx, cause);
    }
  }

  /** Overrides a request's host and scheme, which are unused: Vert.x resets odd ones. */
  private static final class AnyAuthority extends Http2FrameListenerDecorator {
    AnyAuthority(Http2ServerConnectionImpl connection) {
      super(connection);
    }

    @Override
    public void onHeadersRead(
        ChannelHandlerContext ctx,
        int streamId,
        Http2Headers headers,
        int dependency,
        short weight,
        boolean exclusive,
        int padding,
        boolean endStream)
        throws Http2Exception {
      headers.remove(":authority");
      headers.remove("host");
      headers.scheme("http");
      super.onHeadersRead(
          ctx, streamId, headers, dependency, weight, exclusive, padding, endStream);
    }
  }
}

package io.headwater.grpc.server;

import io.headwater.core.text.Sizes;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.AbstractHttp2ConnectionHandlerBuilder;
import io.netty.handler.codec.http2.Http2ConnectionDecoder;
import io.netty.handler.codec.http2.Http2ConnectionEncoder;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameListener;
import io.netty.handler.codec.http2.Http2Settings;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Netty's HTTP/2, which tells of what it refuses by itself. Its own messages quote what was sent,
 * which may hold a secret, so they are not passed on.
 */
final class Http2Handler extends Http2ConnectionHandler {
  private static final int MAX_HEADER_BYTES = 16 * Sizes.KB;

  private final Consumer<String> onRefused;
  private boolean hasSpoken;
  private boolean hasFailed;

  private Http2Handler(
      Http2ConnectionDecoder decoder,
      Http2ConnectionEncoder encoder,
      Http2Settings settings,
      Consumer<String> onRefused) {
    super(decoder, encoder, settings);
    this.onRefused = onRefused;
  }

  static Http2Handler of(Http2FrameListener frames, Consumer<String> onRefused) {
    Http2Handler handler = new Builder(onRefused).handlerFor(frames);
    // The setting alone binds only a client that has acknowledged it.
    handler.connection().remote().maxActiveStreams(GrpcConnection.MAX_CALLS);
    return handler;
  }

  /** Refuses a sender that stopped within its preface or a frame, and passes any other. */
  void refuseIfUnfinished(String reason) {
    if (hasSpoken && (!decoder().prefaceReceived() || actualReadableBytes() > 0)) {
      refuseConnection(reason);
    }
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> out)
      throws Exception {
    hasSpoken |= input.isReadable();
    super.decode(context, input, out);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) throws Exception {
    // An open call tells of its own message, under its client's name.
    if (connection().numActiveStreams() == 0) {
      refuseIfUnfinished("it hung up in the middle of its HTTP/2 preface or a frame");
    }
    super.channelInactive(context);
  }

  @Override
  protected void onConnectionError(
      ChannelHandlerContext context,
      boolean outbound,
      Throwable cause,
      @Nullable Http2Exception error) {
    if (!outbound) {
      refuseConnection(
          !decoder().prefaceReceived()
              ? "it does not speak HTTP/2, which gRPC needs; HTTP/1.1 goes to the http listener"
              : describe(error));
    }
    super.onConnectionError(context, outbound, cause, error);
  }

  @Override
  protected void onStreamError(
      ChannelHandlerContext context,
      boolean outbound,
      Throwable cause,
      Http2Exception.StreamException error) {
    // Frames that were on their way to a call that has ended are no further refusal.
    if (!outbound && error.error() != Http2Error.STREAM_CLOSED) {
      onRefused.accept(describe(error));
    }
    super.onStreamError(context, outbound, cause, error);
  }

  private void refuseConnection(String reason) {
    if (!hasFailed) {
      hasFailed = true;
      onRefused.accept(reason);
    }
  }

  private static String describe(@Nullable Http2Exception error) {
    if (error == null) {
      return "its HTTP/2 could not be read";
    }
    if (String.valueOf(error.getMessage()).startsWith("Header size exceeded")) {
      return "the headers are larger than " + Sizes.format(MAX_HEADER_BYTES);
    }
    return error.error() == Http2Error.REFUSED_STREAM
        ? "the connection has its limit of " + GrpcConnection.MAX_CALLS + " calls, or is closing"
        : "it broke the rules of HTTP/2: " + error.error();
  }

  private static final class Builder
      extends AbstractHttp2ConnectionHandlerBuilder<Http2Handler, Builder> {
    private final Consumer<String> onRefused;

    Builder(Consumer<String> onRefused) {
      this.onRefused = onRefused;
    }

    Http2Handler handlerFor(Http2FrameListener frames) {
      frameListener(frames);
      gracefulShutdownTimeoutMillis(GrpcConnection.GRACE.toMillis());
      initialSettings(
          new Http2Settings()
              .maxConcurrentStreams(GrpcConnection.MAX_CALLS)
              .maxHeaderListSize(MAX_HEADER_BYTES));
      return build();
    }

    @Override
    protected Http2Handler build(
        Http2ConnectionDecoder decoder, Http2ConnectionEncoder encoder, Http2Settings settings) {
      return new Http2Handler(decoder, encoder, settings, onRefused);
    }
  }
}

package io.headwater.rest;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderResult;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;

/** Marks a request of an unknown HTTP version as malformed. Vert.x would answer it with no body. */
@ChannelHandler.Sharable
final class VersionCheck extends ChannelInboundHandlerAdapter {
  private static final VersionCheck INSTANCE = new VersionCheck();

  private VersionCheck() {}

  static void install(HttpConnection connection) {
    ChannelHandlerContext vertx = ((ConnectionBase) connection).channelHandlerContext();
    vertx.pipeline().addBefore(vertx.name(), "headwater-version", INSTANCE);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest request
        && !HttpVersion.HTTP_1_1.equals(request.protocolVersion())
        && !HttpVersion.HTTP_1_0.equals(request.protocolVersion())) {
      String reason = request.protocolVersion() + " is not served; use HTTP/1.1 or HTTP/1.0";
      request.setDecoderResult(DecoderResult.failure(new IllegalArgumentException(reason)));
      request.setProtocolVersion(HttpVersion.HTTP_1_1);
    }
    context.fireChannelRead(message);
  }
}

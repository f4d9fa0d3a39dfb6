package io.headwater.rest;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.DecoderResult;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpVersion;

/** Marks a request of an unknown HTTP version as malformed. Vert.x would answer it with no body. */
final class VersionCheck extends ChannelInboundHandlerAdapter {

  /** Adds the check as the last handler before Vert.x's own. */
  static void install(ChannelPipeline pipeline) {
    pipeline.addBefore(pipeline.lastContext().name(), null, new VersionCheck());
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

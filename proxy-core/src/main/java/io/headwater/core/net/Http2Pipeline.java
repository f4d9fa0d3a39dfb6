package io.headwater.core.net;

import io.netty.channel.Channel;
import io.vertx.core.Handler;
import io.vertx.core.http.Http2ServerConfig;
import io.vertx.core.http.QueryParamDecoderConfig;
import io.vertx.core.http.impl.HttpServerConnection;
import io.vertx.core.http.impl.HttpServerRequestImpl;
import io.vertx.core.http.impl.HttpServerStream;
import io.vertx.core.http.impl.http2.codec.Http2CodecServerChannelInitializer;
import io.vertx.core.http.impl.http2.codec.VertxHttp2ConnectionHandler;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.http.QueryParamDecoder;
import io.vertx.core.net.impl.VertxHandler;
import io.vertx.core.tracing.TracingPolicy;

/**
 * Puts Vert.x's HTTP/2 on a socket that is already admitted. An HttpServer cannot serve here: it
 * shows an HTTP/2 connection only after the peer's preface, too late to count it or to add TLS.
 */
final class Http2Pipeline {
  private static final QueryParamDecoder QUERIES =
      new QueryParamDecoder(new QueryParamDecoderConfig());

  private Http2Pipeline() {}

  /** Sends the server's preface, and gives the connection and its requests to the handler. */
  static void install(
      ContextInternal context,
      Channel channel,
      Http2ServerConfig config,
      ConnectionHandler.Http handler,
      Handler<Throwable> onFailure) {
    Handler<HttpServerConnection> onPreface =
        connection -> {
          connection.exceptionHandler(onFailure);
          connection.streamHandler(stream -> readRequest(stream, handler));
          context.dispatch(connection, handler::onConnected);
        };
    // With no upgrade from HTTP/1, tracing, metrics, compression or log of frames.
    VertxHttp2ConnectionHandler<?> http2 =
        new Http2CodecServerChannelInitializer(
                null,
                TracingPolicy.IGNORE,
                null,
                null,
                false,
                false,
                config,
                null,
                context::duplicate,
                onPreface,
                null,
                false)
            .buildHttp2ConnectionHandler(context);
    channel.pipeline().replace(VertxHandler.class, "handler", http2);
    http2
        .connectFuture()
        .addListener(
            preface -> {
              if (!preface.isSuccess()) {
                context.dispatch(preface.cause(), onFailure);
              }
            });
    channel.flush();
  }

  /** The zeros leave no room for forms, which nothing reads here. */
  private static void readRequest(HttpServerStream stream, ConnectionHandler.Http handler) {
    new HttpServerRequestImpl(
            handler::onRequest, stream, stream.context(), false, 0, 0, 0, QUERIES, "")
        .init();
  }
}

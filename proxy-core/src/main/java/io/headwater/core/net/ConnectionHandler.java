package io.headwater.core.net;

import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;

/** A protocol's side of one socket of a {@link SocketServer}. Its event loop makes all calls. */
public interface ConnectionHandler {
  /** Called periodically. One timer for all connections costs less than one for each request. */
  default void checkDeadlines(long nowNanos) {}

  /** The server is stopping: answer what is under way, and close. */
  default void stop() {}

  /** The server has stopped waiting for this connection to finish. */
  default void abort() {}

  /** The socket has closed, and all its input has been handed over. */
  default void onClosed() {}

  /** Completes when work that outlives the socket ends. A stop waits for it after the close. */
  default Future<?> finished() {
    return Future.succeededFuture();
  }

  /** A protocol that reads the bytes itself, and writes to the socket's channel. */
  interface Tcp extends ConnectionHandler {
    /** Takes the socket's input. The bytes are valid only during the call. */
    void onBytes(ByteBuf bytes);
  }

  /** A protocol on HTTP/1 or HTTP/2. */
  interface Http extends ConnectionHandler {
    /** Called at once on HTTP/1, and after the peer's preface on HTTP/2. */
    default void onConnected(HttpConnection connection) {}

    void onRequest(HttpServerRequest request);

    /** Handles an HTTP/1 request whose head could not be decoded. */
    default void onInvalidRequest(HttpServerRequest request) {
      HttpServerRequest.DEFAULT_INVALID_REQUEST_HANDLER.handle(request);
    }

    /** The connection failed. Do not pass on the message, which may quote what was sent. */
    default void onFailure(Throwable failure) {}
  }
}

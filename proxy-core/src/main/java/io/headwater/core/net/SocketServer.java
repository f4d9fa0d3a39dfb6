package io.headwater.core.net;

import io.headwater.core.model.Address;
import io.headwater.core.model.FatalErrors;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http2.Http2Settings;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one address on a verticle's event loop. It binds, admits each socket, gives it to a {@link
 * ConnectionHandler}, has the handlers check their deadlines, and stops them.
 *
 * <p>Call one of the {@code listen} methods, once, from the verticle's start. Its future fails with
 * a {@link ListenException}.
 */
public final class SocketServer {
  /** How long a stop waits for connections. A source's stop has one second more, for closing. */
  public static final Duration STOP_GRACE = Duration.ofSeconds(2);

  private static final Logger LOG = LoggerFactory.getLogger(SocketServer.class);
  private static final int ACCEPT_BACKLOG = 4096;

  private final String name;
  private final Address address;
  private final Admission admission;
  private final Map<Channel, ConnectionHandler> open = new HashMap<>();
  private final Promise<Void> drained = Promise.promise();
  private volatile List<Address> bound = List.of();
  private Supplier<Future<Void>> shutdown = Future::succeededFuture;
  private boolean stopping;

  /** Decides whether a new socket is served. The socket's event loop calls it before any read. */
  public interface Admission {
    /** The admitted socket, or null if the socket was refused and closed. */
    @Nullable AdmittedSocket admit(Channel channel);
  }

  /** {@code name} is the listener's name in the config. */
  public SocketServer(String name, Address address, Admission admission) {
    this.name = name;
    this.address = address;
    this.admission = admission;
  }

  /** The address with its real port; none until it is bound. Any thread may ask. */
  public List<Address> addresses() {
    return bound;
  }

  public Future<?> listenTcp(
      Context context, Function<AdmittedSocket, ConnectionHandler.Tcp> handlers) {
    return listen(
        context,
        (netSocket, socket) -> {
          ConnectionHandler.Tcp handler = track(context, socket, handlers);
          netSocket.messageHandler(message -> deliver((ByteBuf) message, handler));
          netSocket.exceptionHandler(
              failure -> {
                logFailure(failure);
                socket.close();
              });
        });
  }

  /** Serves HTTP/1.0 and 1.1, with no upgrade to HTTP/2. Leave TLS out of the options. */
  public Future<?> listenHttp1(
      Context context,
      HttpServerOptions options,
      Function<AdmittedSocket, ConnectionHandler.Http> handlers) {
    options.setHttp2ClearTextEnabled(false).setAcceptBacklog(ACCEPT_BACKLOG);
    HttpServer server = context.owner().createHttpServer(options);
    // Vert.x knows which of its connections are idle, and closes those at once.
    shutdown = () -> server.shutdown(STOP_GRACE);
    server
        .connectionHandler(
            connection -> {
              AdmittedSocket socket = admit(channelOf(connection));
              if (socket != null) {
                ConnectionHandler.Http handler = track(context, socket, handlers);
                connection.exceptionHandler(failuresTo(handler));
                handler.onConnected(connection);
              }
            })
        .requestHandler(request -> dispatch(request, ConnectionHandler.Http::onRequest))
        .invalidRequestHandler(
            request -> dispatch(request, ConnectionHandler.Http::onInvalidRequest))
        .exceptionHandler(this::logFailure);
    return awaitBind(server.listen(address.port(), address.host()).map(HttpServer::actualPort));
  }

  /** Serves only HTTP/2: by prior knowledge, or by ALPN if the admission's TLS offers it. */
  public Future<?> listenHttp2(
      Context context,
      Http2Settings settings,
      BiFunction<AdmittedSocket, Http2Channel, ConnectionHandler.Http> handlers) {
    return listen(
        context,
        (netSocket, socket) ->
            new Http2Channel(
                (ContextInternal) context,
                socket.channel(),
                settings,
                http2 -> track(context, socket, admitted -> handlers.apply(admitted, http2)),
                this::logFailure));
  }

  /** The handler of a request's HTTP/1 connection, or null if that is closed. */
  public @Nullable ConnectionHandler handlerOf(HttpServerRequest request) {
    return open.get(channelOf(request.connection()));
  }

  public void checkDeadlines() {
    long nowNanos = System.nanoTime();
    List.copyOf(open.values()).forEach(handler -> handler.checkDeadlines(nowNanos));
  }

  /** Stops every connection, waits for them up to {@link #STOP_GRACE}, and closes the rest. */
  public Future<?> stop() {
    stopping = true;
    List.copyOf(open.values()).forEach(ConnectionHandler::stop);
    completeIfDrained();
    return shutdown.get();
  }

  private Future<?> listen(Context context, BiConsumer<NetSocketInternal, AdmittedSocket> serve) {
    NetServerOptions options =
        new NetServerOptions().setAcceptBacklog(ACCEPT_BACKLOG).setTcpKeepAlive(true);
    NetServer server = context.owner().createNetServer(options);
    shutdown = () -> awaitDrained((ContextInternal) context).transform(either -> server.close());
    server
        .connectHandler(
            accepted -> {
              NetSocketInternal netSocket = (NetSocketInternal) accepted;
              AdmittedSocket socket = admit(netSocket.channelHandlerContext().channel());
              if (socket != null) {
                serve.accept(netSocket, socket);
              }
            })
        .exceptionHandler(this::logFailure);
    return awaitBind(server.listen(address.port(), address.host()).map(NetServer::actualPort));
  }

  private Future<?> awaitBind(Future<Integer> port) {
    return port.map(actual -> bound = List.of(new Address(address.host(), actual)))
        .recover(cause -> Future.failedFuture(new ListenException(name, address, cause)));
  }

  private @Nullable AdmittedSocket admit(Channel channel) {
    if (stopping) {
      Channels.abort(channel);
      return null;
    }
    return admission.admit(channel);
  }

  private <H extends ConnectionHandler> H track(
      Context context, AdmittedSocket socket, Function<AdmittedSocket, H> handlers) {
    Channel channel = socket.channel();
    H handler = handlers.apply(socket);
    open.put(channel, handler);
    ChannelInboundHandlerAdapter closeWatcher =
        new ChannelInboundHandlerAdapter() {
          /** A channel's last event, after the decoders have handed over what they held. */
          @Override
          public void channelUnregistered(ChannelHandlerContext first) {
            first.fireChannelUnregistered();
            ((ContextInternal) context).dispatch(() -> onClosed(channel, handler));
          }
        };
    channel.pipeline().addFirst(closeWatcher);
    return handler;
  }

  private void onClosed(Channel channel, ConnectionHandler handler) {
    handler.onClosed();
    handler
        .finished()
        .onComplete(
            done -> {
              open.remove(channel);
              completeIfDrained();
            });
  }

  private void dispatch(
      HttpServerRequest request, BiConsumer<ConnectionHandler.Http, HttpServerRequest> method) {
    if (handlerOf(request) instanceof ConnectionHandler.Http handler) {
      method.accept(handler, request);
    }
  }

  private static void deliver(ByteBuf bytes, ConnectionHandler.Tcp handler) {
    try {
      handler.onBytes(bytes);
    } finally {
      bytes.release();
    }
  }

  private static Channel channelOf(HttpConnection connection) {
    return ((ConnectionBase) connection).channel();
  }

  /** Starts from the context, since a future with none has its timeout fire on another thread. */
  private Future<Void> awaitDrained(ContextInternal context) {
    return context
        .succeededFuture()
        .compose(onEventLoop -> drained.future())
        .timeout(STOP_GRACE.toMillis(), TimeUnit.MILLISECONDS)
        .onFailure(late -> List.copyOf(open.values()).forEach(ConnectionHandler::abort));
  }

  private void completeIfDrained() {
    if (stopping && open.isEmpty()) {
      drained.tryComplete();
    }
  }

  private Handler<Throwable> failuresTo(ConnectionHandler.Http handler) {
    return failure -> {
      logFailure(failure);
      handler.onFailure(failure);
    };
  }

  /** Logs a failure without its message, which may quote what was sent. */
  private void logFailure(Throwable failure) {
    FatalErrors.check(failure);
    LOG.debug("A connection failed: listener={} cause={}", name, failure.getClass().getName());
  }
}

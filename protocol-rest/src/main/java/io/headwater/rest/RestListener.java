package io.headwater.rest;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.ListenException;
import io.headwater.core.ingest.Listener;
import io.headwater.core.ingest.PathService;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Address;
import io.headwater.core.model.FatalErrors;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.SocketAdmission;
import io.headwater.core.text.Sizes;
import io.netty.channel.Channel;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes records over HTTP/1.0 and 1.1 on one address. Its event loop owns all its state. */
public final class RestListener extends VerticleBase implements Listener {
  static final int MAX_LINE_BYTES = 8 * Sizes.KB;
  static final int MAX_HEADER_BYTES = 16 * Sizes.KB;

  private static final Logger LOG = LoggerFactory.getLogger(RestListener.class);
  private static final int ACCEPT_BACKLOG = 4096;

  private final Ingest ingest;
  private final IdempotencyKeys keys;
  private final ListenerPort listenerPort;
  private final List<PathService> services;
  private final Address address;
  private final IdentityHashMap<HttpConnection, Connection> connections = new IdentityHashMap<>();
  private volatile @Nullable HttpServer server;

  public RestListener(
      Ingest ingest, IdempotencyKeys keys, ListenerPort listenerPort, List<PathService> services) {
    this.ingest = ingest;
    this.keys = keys;
    this.listenerPort = listenerPort;
    this.services = List.copyOf(services);
    this.address = listenerPort.endpoint().address();
  }

  @Override
  public Protocol protocol() {
    return Protocol.HTTP;
  }

  @Override
  public List<Address> addresses() {
    HttpServer started = server;
    return started == null ? List.of() : List.of(new Address(address.host(), started.actualPort()));
  }

  @Override
  public Future<?> start() {
    SocketAdmission entrance = new SocketAdmission(listenerPort, Protocol.HTTP, ingest);
    Desk desk =
        new Desk(
            ingest,
            listenerPort,
            services,
            new SignIn(listenerPort, ingest),
            new TokenEndpoint(listenerPort),
            new Submitter(vertx, ingest, keys));
    vertx.setPeriodic(ingest.limits().sweepPeriodMillis(), timer -> sweep());
    return vertx
        .createHttpServer(options())
        .connectionHandler(connection -> accept(connection, entrance, desk))
        .requestHandler(this::dispatch)
        .invalidRequestHandler(this::dispatch)
        .exceptionHandler(RestListener::logFailure)
        .listen(address.port(), address.host())
        .onSuccess(listening -> server = listening)
        .recover(cause -> Future.failedFuture(new ListenException("http", address, cause)));
  }

  @Override
  public Future<?> stop() {
    HttpServer started = server;
    if (started == null) {
      return Future.succeededFuture();
    }
    long graceMillis = STOP_TIMEOUT.toMillis() * 2 / 3;
    List.copyOf(connections.values()).forEach(Connection::stop);
    return started.shutdown(graceMillis, TimeUnit.MILLISECONDS);
  }

  private static HttpServerOptions options() {
    return new HttpServerOptions()
        .setHttp2ClearTextEnabled(false)
        .setStrictThreadMode(true)
        .setPerMessageWebSocketCompressionSupported(false)
        .setPerFrameWebSocketCompressionSupported(false)
        .setMaxInitialLineLength(MAX_LINE_BYTES)
        .setMaxHeaderSize(MAX_HEADER_BYTES)
        .setMaxChunkSize(Body.BLOCK_BYTES)
        .setAcceptBacklog(ACCEPT_BACKLOG);
  }

  private void accept(HttpConnection http, SocketAdmission entrance, Desk desk) {
    Channel channel = ((ConnectionBase) http).channel();
    SocketAdmission.AdmittedSocket visit =
        entrance.admit(channel, http.remoteAddress().hostAddress());
    if (visit == null) {
      ingest.refusals().add(RefusalCounts.Outcome.REFUSED, 1);
      return;
    }
    VersionCheck.install(http);
    Connection connection = new Connection(SocketValve.install(channel), visit, context, desk);
    connections.put(http, connection);
    http.exceptionHandler(RestListener::logFailure);
    http.closeHandler(
        closed -> {
          connections.remove(http);
          connection.onClosed();
        });
  }

  /** Without its message, which may quote what was sent. */
  private static void logFailure(Throwable failure) {
    FatalErrors.check(failure);
    LOG.debug("An HTTP connection failed: {}", failure.getClass().getName());
  }

  private void dispatch(HttpServerRequest request) {
    Connection connection = connections.get(request.connection());
    if (connection != null) {
      connection.onRequest(request);
    }
  }

  /** One timer for all connections costs less than one for each request. */
  private void sweep() {
    long nowNanos = System.nanoTime();
    List.copyOf(connections.values()).forEach(connection -> connection.checkDeadline(nowNanos));
  }
}

package io.headwater.core.grpc;

import io.headwater.core.access.Doorman;
import io.headwater.core.access.Tls;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.ListenException;
import io.headwater.core.ingest.Listener;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.core.net.TcpServerConfig;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves gRPC on one address: over TLS with ALPN, or else as HTTP/2 with prior knowledge. */
public final class GrpcListener extends VerticleBase implements Listener {
  private static final Logger LOG = LoggerFactory.getLogger(GrpcListener.class);
  private static final int ACCEPT_BACKLOG = 4096;

  private final Ingest ingest;
  private final Doorman doorman;
  private final List<GrpcService> services;
  private final Set<Connection> connections = new HashSet<>();
  private final Promise<Void> drained = Promise.promise();
  private volatile @Nullable NetServer server;
  private volatile boolean stopping;

  public GrpcListener(Ingest ingest, Doorman doorman, List<GrpcService> services) {
    this.ingest = ingest;
    this.doorman = doorman;
    this.services = List.copyOf(services);
  }

  @Override
  public Protocol protocol() {
    return Protocol.GRPC;
  }

  @Override
  public List<Address> addresses() {
    NetServer started = server;
    return started == null
        ? List.of()
        : List.of(new Address(doorman.endpoint().address().host(), started.actualPort()));
  }

  @Override
  public Future<?> start() {
    // One thread for all listeners: the heap has room for one message and what it expands to.
    WorkerExecutor worker =
        vertx.createSharedWorkerExecutor("headwater-grpc-decode", 1, 1, TimeUnit.DAYS);
    Site site = new Site(ingest, doorman, services, context, worker);
    vertx.setPeriodic(ingest.limits().sweepPeriodMillis(), timer -> sweep());
    Address address = doorman.endpoint().address();
    return createServer()
        .connectHandler(socket -> accept(site, socket))
        .exceptionHandler(failure -> LOG.debug("A gRPC connection failed", failure))
        .listen(address.port(), address.host())
        .onSuccess(this::listening)
        .recover(cause -> Future.failedFuture(new ListenException("grpc", address, cause)));
  }

  @Override
  public Future<?> stop() {
    NetServer started = server;
    if (started == null) {
      return Future.succeededFuture();
    }
    stopping = true;
    List.copyOf(connections).forEach(Connection::stop);
    completeIfDrained();
    return drained
        .future()
        .timeout(Connection.GRACE.toMillis(), TimeUnit.MILLISECONDS)
        .transform(either -> started.close());
  }

  private NetServer createServer() {
    NetServerOptions options =
        new NetServerOptions().setAcceptBacklog(ACCEPT_BACKLOG).setTcpKeepAlive(true);
    Tls tls = doorman.endpoint().tls();
    if (tls == null) {
      return vertx.createNetServer(options);
    }
    return vertx.createNetServer(new TcpServerConfig(options).setSsl(true), sslOptions(tls));
  }

  private ServerSSLOptions sslOptions(Tls tls) {
    ServerSSLOptions options = tls.serverOptions();
    options.setUseAlpn(true);
    options.setApplicationLayerProtocols(List.of("h2"));
    options.setSslHandshakeTimeout(ingest.limits().connectTimeout().toMillis());
    options.setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS);
    return options;
  }

  private void listening(NetServer started) {
    server = started;
    Tls tls = doorman.endpoint().tls();
    if (tls != null) {
      tls.onRenewal(
          () -> {
            if (!stopping) {
              started
                  .updateSSLOptions(sslOptions(tls), true)
                  .onFailure(
                      e -> LOG.warn("The grpc listener keeps its old TLS files: {}", e.toString()));
            }
          });
    }
  }

  private void accept(Site site, NetSocket socket) {
    String address = socket.remoteAddress().hostAddress();
    socket.exceptionHandler(failure -> LOG.debug("A gRPC connection failed", failure));
    if (stopping || !doorman.seats().tryTake(address)) {
      site.refused(new Sender(Protocol.GRPC, address), "the gateway takes no more connections");
      socket.close();
      return;
    }
    Connection connection = new Connection(site, (NetSocketInternal) socket, address);
    connections.add(connection);
    socket.closeHandler(
        closed -> {
          connections.remove(connection);
          connection.onClosed();
          doorman.seats().leave(address);
          completeIfDrained();
        });
  }

  private void completeIfDrained() {
    if (stopping && connections.isEmpty()) {
      drained.tryComplete();
    }
  }

  /** One timer for all connections costs less than one for each call. */
  private void sweep() {
    long nowNanos = System.nanoTime();
    List.copyOf(connections).forEach(connection -> connection.checkDeadlines(nowNanos));
  }
}

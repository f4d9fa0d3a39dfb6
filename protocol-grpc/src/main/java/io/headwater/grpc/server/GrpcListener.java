package io.headwater.grpc.server;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Address;
import io.headwater.core.model.FatalErrors;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.net.ListenException;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.SenderAdmission;
import io.headwater.core.net.SocketAdmission;
import io.headwater.core.source.Listener;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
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
  private final ListenerPort listenerPort;
  private final List<GrpcService> services;
  private final Set<GrpcConnection> connections = new HashSet<>();
  private final Promise<Void> drained = Promise.promise();
  private volatile @Nullable NetServer server;
  private volatile boolean stopping;

  public GrpcListener(Ingest ingest, ListenerPort listenerPort, List<GrpcService> services) {
    this.ingest = ingest;
    this.listenerPort = listenerPort;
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
        : List.of(new Address(listenerPort.endpoint().address().host(), started.actualPort()));
  }

  @Override
  public Future<?> start() {
    // One thread for all listeners: the heap has room for one message and what it expands to.
    WorkerExecutor worker =
        vertx.createSharedWorkerExecutor("headwater-grpc-decode", 1, 1, TimeUnit.DAYS);
    GrpcContext site = new GrpcContext(ingest, listenerPort, services, context, worker);
    vertx.setPeriodic(ingest.limits().sweepPeriodMillis(), timer -> sweep());
    Address address = listenerPort.endpoint().address();
    SocketAdmission entrance =
        new SenderAdmission(listenerPort, Protocol.GRPC, ingest, (from, why) -> {});
    return vertx
        .createNetServer(
            new NetServerOptions().setAcceptBacklog(ACCEPT_BACKLOG).setTcpKeepAlive(true))
        .connectHandler(socket -> accept(site, entrance, (NetSocketInternal) socket))
        .exceptionHandler(GrpcListener::logFailure)
        .listen(address.port(), address.host())
        .onSuccess(listening -> server = listening)
        .recover(cause -> Future.failedFuture(new ListenException("grpc", address, cause)));
  }

  @Override
  public Future<?> stop() {
    NetServer started = server;
    if (started == null) {
      return Future.succeededFuture();
    }
    stopping = true;
    List.copyOf(connections).forEach(GrpcConnection::stop);
    completeIfDrained();
    return drained
        .future()
        .timeout(GrpcConnection.GRACE.toMillis(), TimeUnit.MILLISECONDS)
        .transform(either -> started.close());
  }

  private void accept(GrpcContext site, SocketAdmission entrance, NetSocketInternal socket) {
    String address = socket.remoteAddress().hostAddress();
    socket.exceptionHandler(GrpcListener::logFailure);
    if (stopping) {
      site.refused(new Sender(Protocol.GRPC, address), "", "the gateway takes no more connections");
      socket.close();
      return;
    }
    AdmittedSocket visit = entrance.admit(socket.channelHandlerContext().channel());
    if (visit == null) {
      ingest.refusals().add(RefusalCounts.Outcome.REFUSED, 1);
      return;
    }
    GrpcConnection connection = new GrpcConnection(site, socket, visit);
    connections.add(connection);
    socket.closeHandler(
        closed -> {
          connections.remove(connection);
          connection.onClosed();
          completeIfDrained();
        });
  }

  /** Without its message, which may quote what was sent. */
  private static void logFailure(Throwable failure) {
    FatalErrors.check(failure);
    LOG.debug("A gRPC connection failed: {}", failure.getClass().getName());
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

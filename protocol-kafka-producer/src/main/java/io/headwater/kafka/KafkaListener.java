package io.headwater.kafka;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.ListenException;
import io.headwater.core.ingest.Listener;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.SocketAdmission;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Takes records from Kafka producers. Its state belongs to its event loop. */
public final class KafkaListener extends VerticleBase implements Listener {
  static final String DECODER = "kafka-decoder";

  private static final long DRAIN_MILLIS = STOP_TIMEOUT.toMillis() - 1000;

  private final Ingest ingest;
  private final Producers producers;
  private final ListenerPort listenerPort;
  private final Address address;
  private final @Nullable Address advertised;
  private final RefusalLog log = new RefusalLog();
  private final Set<Connection> connections = new HashSet<>();
  private volatile List<Address> addresses = List.of();
  private @Nullable NetServer server;
  private boolean stopping;

  /**
   * Makes a listener that is ready to deploy.
   *
   * @param advertised where clients are told to connect; null for the address that each one reached
   */
  public KafkaListener(
      Ingest ingest, Producers producers, ListenerPort listenerPort, @Nullable Address advertised) {
    this.ingest = ingest;
    this.producers = producers;
    this.listenerPort = listenerPort;
    this.address = listenerPort.endpoint().address();
    this.advertised = advertised;
  }

  @Override
  public Protocol protocol() {
    return Protocol.KAFKA;
  }

  @Override
  public List<Address> addresses() {
    return addresses;
  }

  @Override
  public Future<?> start() {
    WorkerExecutor decoder = vertx.createSharedWorkerExecutor(DECODER, 1);
    SocketAdmission entrance = new SocketAdmission(listenerPort, Protocol.KAFKA, ingest);
    vertx.setPeriodic(ingest.limits().sweepPeriodMillis(), timer -> closeOverdue());
    NetServer created = vertx.createNetServer(new NetServerOptions().setTcpKeepAlive(true));
    server = created;
    return created
        .connectHandler(socket -> accept((NetSocketInternal) socket, entrance, decoder))
        .listen(address.port(), address.host())
        .onSuccess(bound -> addresses = List.of(new Address(address.host(), bound.actualPort())))
        .recover(cause -> Future.failedFuture(new ListenException("kafka", address, cause)));
  }

  @Override
  public Future<?> stop() {
    stopping = true;
    List<Connection> open = List.copyOf(connections);
    open.forEach(Connection::drain);
    return Future.join(open.stream().map(Connection::finished).toList())
        .timeout(DRAIN_MILLIS, TimeUnit.MILLISECONDS)
        .transform(
            drained -> {
              open.forEach(Connection::abort);
              return Objects.requireNonNull(server).close();
            });
  }

  private void accept(NetSocketInternal socket, SocketAdmission entrance, WorkerExecutor decoder) {
    if (stopping) {
      socket.close();
      return;
    }
    String from = socket.remoteAddress().hostAddress();
    SocketAdmission.AdmittedSocket visit =
        entrance.admit(socket.channelHandlerContext().channel(), from);
    if (visit == null) {
      log.closed(from, listenerPort.limiter().whyRefused(from));
      return;
    }
    Peer peer =
        new Peer(
            from,
            log,
            ingest.devices(),
            listenerPort.authenticator()::clientNamedBy,
            credential -> listenerPort.authenticator().signIn(credential, visit.session(), from),
            listenerPort.endpoint().anonymous());
    Requests requests = new Requests(ingest, producers, brokerAddress(socket), peer);
    Connection connection =
        new Connection(new Wire(socket, visit, vertx), context, ingest, requests, decoder);
    connections.add(connection);
    connection.finished().onComplete(done -> connections.remove(connection));
    connection.start();
  }

  private Address brokerAddress(NetSocket socket) {
    int port = socket.localAddress().port();
    if (advertised == null) {
      return new Address(socket.localAddress().hostAddress(), port);
    }
    return advertised.port() == 0 ? new Address(advertised.host(), port) : advertised;
  }

  private void closeOverdue() {
    long nowNanos = System.nanoTime();
    List.copyOf(connections).forEach(connection -> connection.closeIfOverdue(nowNanos));
  }
}

package io.headwater.kafka;

import io.headwater.core.clock.LogThrottle;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.net.DecodeWorker;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.SenderAdmission;
import io.headwater.core.net.SocketServer;
import io.headwater.core.source.Listener;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.WorkerExecutor;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes records from Kafka producers. Its state belongs to its event loop. */
public final class KafkaListener extends VerticleBase implements Listener {

  private final Ingest ingest;
  private final ProducerSequences producers;
  private final ListenerPort port;
  private final @Nullable Address advertised;
  private final LogThrottle logThrottle = new LogThrottle(32, Duration.ofMinutes(10));
  private final SocketServer server;

  /**
   * Makes a listener that is ready to deploy.
   *
   * @param advertised where clients are told to connect; null for the address that each one reached
   */
  public KafkaListener(
      Ingest ingest, ProducerSequences producers, ListenerPort port, @Nullable Address advertised) {
    this.ingest = ingest;
    this.producers = producers;
    this.port = port;
    this.server =
        new SocketServer(
            "kafka",
            port.endpoint().address(),
            new SenderAdmission(
                port,
                Protocol.KAFKA,
                ingest,
                (address, reason) -> KafkaPeer.logClose(logThrottle, address, reason)));
    this.advertised = advertised;
  }

  @Override
  public Protocol protocol() {
    return Protocol.KAFKA;
  }

  @Override
  public List<Address> addresses() {
    return server.addresses();
  }

  @Override
  public @Nullable String sampleCommand(String table, String quotedRow) {
    return port.endpoint().isOpen()
        ? "echo %s | kcat -P -b %s -t %s"
            .formatted(quotedRow, addresses().get(0).fromThisMachine(), table)
        : null;
  }

  @Override
  public Future<?> start() {
    WorkerExecutor decoder = DecodeWorker.of(vertx, Protocol.KAFKA);
    server.sweepEvery(context, ingest.limits().sweepPeriodMillis());
    return server.listenTcp(context, socket -> accept(socket, decoder));
  }

  @Override
  public Future<?> stop() {
    return server.stop();
  }

  private KafkaConnection accept(AdmittedSocket socket, WorkerExecutor decoder) {
    KafkaPeer peer =
        new KafkaPeer(
            socket.address(), socket::session, port.authenticator(), logThrottle, ingest.devices());
    RequestDispatcher requests =
        new RequestDispatcher(ingest, producers, brokerAddress(socket), peer);
    return new KafkaConnection(socket, peer, requests, ingest, context, decoder);
  }

  private Address brokerAddress(AdmittedSocket socket) {
    InetSocketAddress reached = (InetSocketAddress) socket.channel().localAddress();
    if (advertised == null) {
      return new Address(reached.getAddress().getHostAddress(), reached.getPort());
    }
    return advertised.port() == 0 ? new Address(advertised.host(), reached.getPort()) : advertised;
  }
}

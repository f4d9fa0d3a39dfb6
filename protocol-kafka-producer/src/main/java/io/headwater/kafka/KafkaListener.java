package io.headwater.kafka;

import io.headwater.core.clock.LogThrottle;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.SocketListener;
import io.headwater.core.net.SocketServer;
import io.headwater.core.source.Listener;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Takes records from Kafka producers. Its state belongs to its event loop. */
public final class KafkaListener extends SocketListener implements Listener {
  private final ProducerSequences producers;
  private final @Nullable Address advertised;
  private final LogThrottle logThrottle = new LogThrottle(32, Duration.ofMinutes(10));

  /** Clients are told to connect to {@code advertised}, or if null to the address they reached. */
  public KafkaListener(
      Ingest ingest, ProducerSequences producers, ListenerPort port, @Nullable Address advertised) {
    super(Protocol.KAFKA, ingest, port);
    this.producers = producers;
    this.advertised = advertised;
  }

  @Override
  public @Nullable String sampleCommand(String table, String quotedRow) {
    return port.endpoint().isOpen()
        ? "echo %s | kcat -P -b %s -t %s"
            .formatted(quotedRow, addresses().get(0).fromThisMachine(), table)
        : null;
  }

  @Override
  protected Future<?> listen(SocketServer server) {
    WorkerExecutor decoder = decodeWorker(vertx, Protocol.KAFKA);
    return server.listenTcp(context, socket -> accept(socket, decoder));
  }

  @Override
  protected void onOverLimit(String address, String reason) {
    KafkaPeer.logClose(logThrottle, address, reason);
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

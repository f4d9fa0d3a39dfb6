package io.headwater.kafka;

import io.headwater.core.clock.LogThrottle;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.net.SocketServer;
import io.headwater.core.source.SocketProtocol;
import io.vertx.core.Future;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Takes records from Kafka producers. Its state belongs to its event loop. */
public final class KafkaProtocol implements SocketProtocol {
  private final ProducerSequences producers;
  private final @Nullable Address advertised;
  private final LogThrottle logThrottle = new LogThrottle(32, Duration.ofMinutes(10));

  /** Clients are told to connect to {@code advertised}, or if null to the address they reached. */
  public KafkaProtocol(ProducerSequences producers, @Nullable Address advertised) {
    this.producers = producers;
    this.advertised = advertised;
  }

  @Override
  public Protocol protocol() {
    return Protocol.KAFKA;
  }

  @Override
  public String sampleCommand(Address address, String table, String quotedRow) {
    return "echo %s | kcat -P -b %s -t %s".formatted(quotedRow, address, table);
  }

  @Override
  public Future<?> listen(SocketServer server, Resources resources) {
    return server.listenTcp(resources.eventLoop(), socket -> accept(socket, resources));
  }

  @Override
  public void onOverLimit(Ingest ingest, String address, String reason) {
    KafkaPeer.logClose(logThrottle, address, reason);
  }

  private KafkaConnection accept(AdmittedSocket socket, Resources resources) {
    Ingest ingest = resources.ingest();
    KafkaPeer peer =
        new KafkaPeer(
            socket.address(),
            socket::session,
            resources.authenticator(),
            logThrottle,
            ingest.devices());
    RequestDispatcher requests =
        new RequestDispatcher(ingest, producers, brokerAddress(socket), peer);
    return new KafkaConnection(
        socket, peer, requests, ingest, resources.eventLoop(), resources.decoder());
  }

  private Address brokerAddress(AdmittedSocket socket) {
    InetSocketAddress reached = (InetSocketAddress) socket.channel().localAddress();
    if (advertised == null) {
      return new Address(reached.getAddress().getHostAddress(), reached.getPort());
    }
    return advertised.port() == 0 ? new Address(advertised.host(), reached.getPort()) : advertised;
  }
}

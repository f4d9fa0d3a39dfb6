package io.headwater.core.source;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.net.Channels;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.PreAuthMemory;
import io.headwater.core.net.SocketServer;
import io.headwater.core.net.Tls;
import io.headwater.core.net.TlsHandshakes;
import io.headwater.core.text.Sizes;
import io.netty.channel.Channel;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The verticle of one address to which senders connect. It applies the connection limits, adds TLS,
 * bounds what is sent before a sign-in, and shows its refusals in the list of devices.
 */
public final class SocketListener extends VerticleBase implements Listener {
  private static final int MAX_PRE_AUTH_BYTES = 8 * Sizes.MB;

  private final Ingest ingest;
  private final ListenerPort port;
  private final SocketProtocol speaks;
  private final SocketServer server;
  private final @Nullable TlsHandshakes handshakes;
  private final PreAuthMemory memory =
      new PreAuthMemory(MAX_PRE_AUTH_BYTES, PreAuthMemory.Evict.OLDEST);

  public SocketListener(Ingest ingest, ListenerPort port, SocketProtocol speaks) {
    Protocol protocol = speaks.protocol();
    this.speaks = speaks;
    this.ingest = ingest;
    this.port = port;
    this.server = new SocketServer(protocol.label(), port.endpoint().address(), this::admit);
    Tls tls = port.endpoint().tls();
    Duration timeout = ingest.limits().connectTimeout();
    this.handshakes =
        tls == null ? null : new TlsHandshakes(tls, timeout, protocol.equals(Protocol.GRPC));
  }

  /**
   * The thread that decodes what is too large for an event loop. All listeners of a protocol share
   * one, since the heap has room for one message and its expansion.
   */
  public static WorkerExecutor decodeWorker(Vertx vertx, Protocol protocol) {
    // A task may wait long for the byte budget, which is no reason for Vert.x's warning.
    String name = "headwater-" + protocol.label() + "-decode";
    return vertx.createSharedWorkerExecutor(name, 1, 1, TimeUnit.DAYS);
  }

  @Override
  public Protocol protocol() {
    return speaks.protocol();
  }

  @Override
  public List<Address> addresses() {
    return server.addresses();
  }

  @Override
  public @Nullable String sampleCommand(String table, String quotedRow) {
    Address address = addresses().get(0).fromThisMachine();
    return port.endpoint().isOpen() ? speaks.sampleCommand(address, table, quotedRow) : null;
  }

  @Override
  public Future<?> start() {
    vertx.setPeriodic(ingest.limits().sweepPeriodMillis(), timer -> server.checkDeadlines());
    WorkerExecutor decoder = decodeWorker(vertx, protocol());
    return speaks.listen(
        server, new SocketProtocol.Resources(context, ingest, port.authenticator(), decoder));
  }

  @Override
  public Future<?> stop() {
    return server.stop();
  }

  private @Nullable AdmittedSocket admit(Channel channel) {
    String address = Channels.peerAddress(channel);
    Consumer<String> report = why -> ingest.devices().refused(new Sender(protocol(), address), why);
    if (!port.limiter()
        .admit(channel, report.andThen(why -> speaks.onOverLimit(ingest, address, why)))) {
      return null;
    }
    AdmittedSocket socket = new AdmittedSocket(channel, handshakes);
    socket.guardUntilSignIn(memory, report);
    return socket;
  }
}

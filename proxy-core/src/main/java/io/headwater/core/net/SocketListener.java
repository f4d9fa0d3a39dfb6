package io.headwater.core.net;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.text.Sizes;
import io.netty.channel.Channel;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The verticle of one address to which senders connect. It applies the connection limits, adds TLS,
 * bounds what is sent before a sign-in, and shows its refusals in the list of devices.
 */
public abstract class SocketListener extends VerticleBase {
  private static final int MAX_PRE_AUTH_BYTES = 8 * Sizes.MB;

  protected final Ingest ingest;
  protected final ListenerPort port;
  private final Protocol protocol;
  private final SocketServer server;
  private final @Nullable TlsHandshakes handshakes;
  private final PreAuthMemory memory =
      new PreAuthMemory(MAX_PRE_AUTH_BYTES, PreAuthMemory.Evict.OLDEST);

  protected SocketListener(Protocol protocol, Ingest ingest, ListenerPort port) {
    this.protocol = protocol;
    this.ingest = ingest;
    this.port = port;
    this.server = new SocketServer(nameOf(protocol), port.endpoint().address(), this::admit);
    Tls tls = port.endpoint().tls();
    Duration timeout = ingest.limits().connectTimeout();
    this.handshakes =
        tls == null ? null : new TlsHandshakes(tls, timeout, protocol == Protocol.GRPC);
  }

  /**
   * The thread that decodes what is too large for an event loop. All listeners of a protocol share
   * one, since the heap has room for one message and its expansion.
   */
  public static WorkerExecutor decodeWorker(Vertx vertx, Protocol protocol) {
    // A task may wait long for the byte budget, which is no reason for Vert.x's warning.
    String name = "headwater-" + nameOf(protocol) + "-decode";
    return vertx.createSharedWorkerExecutor(name, 1, 1, TimeUnit.DAYS);
  }

  /** Binds, by whichever of the server's {@code listen} methods suits the protocol. */
  protected abstract Future<?> listen(SocketServer server);

  /** Accounts for a socket that was closed because it is past a connection limit. */
  protected void onOverLimit(String address, String reason) {
    ingest.refusals().add(RefusalCounts.Outcome.REFUSED, 1);
  }

  public final Protocol protocol() {
    return protocol;
  }

  public final List<Address> addresses() {
    return server.addresses();
  }

  @Override
  public final Future<?> start() {
    vertx.setPeriodic(ingest.limits().sweepPeriodMillis(), timer -> server.checkDeadlines());
    return listen(server);
  }

  @Override
  public final Future<?> stop() {
    return server.stop();
  }

  private @Nullable AdmittedSocket admit(Channel channel) {
    String address = Channels.peerAddress(channel);
    Consumer<String> report = why -> ingest.devices().refused(new Sender(protocol, address), why);
    if (!port.limiter().admit(channel, report.andThen(why -> onOverLimit(address, why)))) {
      return null;
    }
    AdmittedSocket socket = new AdmittedSocket(channel, handshakes);
    socket.guardUntilSignIn(memory, report);
    return socket;
  }

  private static String nameOf(Protocol protocol) {
    return protocol.name().toLowerCase(Locale.ROOT);
  }
}

package io.headwater.rest;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.SenderAdmission;
import io.headwater.core.net.SocketAdmission;
import io.headwater.core.net.SocketServer;
import io.headwater.core.source.Listener;
import io.headwater.core.source.PathService;
import io.headwater.core.text.Sizes;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpServerOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes records over HTTP/1.0 and 1.1 on one address. Its event loop owns all its state. */
public final class RestListener extends VerticleBase implements Listener {
  static final int MAX_LINE_BYTES = 8 * Sizes.KB;
  static final int MAX_HEADER_BYTES = 16 * Sizes.KB;

  private final Ingest ingest;
  private final IdempotencyKeys keys;
  private final ListenerPort port;
  private final List<PathService> services;
  private final SocketServer server;

  public RestListener(
      Ingest ingest, IdempotencyKeys keys, ListenerPort port, List<PathService> services) {
    this.ingest = ingest;
    this.keys = keys;
    this.port = port;
    this.services = List.copyOf(services);
    SocketAdmission admission =
        new SenderAdmission(
            port,
            Protocol.HTTP,
            ingest,
            (address, reason) -> ingest.refusals().add(RefusalCounts.Outcome.REFUSED, 1));
    this.server = new SocketServer("http", port.endpoint().address(), admission);
  }

  @Override
  public Protocol protocol() {
    return Protocol.HTTP;
  }

  @Override
  public List<Address> addresses() {
    return server.addresses();
  }

  @Override
  public @Nullable String sampleCommand(String table, String quotedRow) {
    return port.endpoint().isOpen()
        ? "curl -d %s http://%s/ingest/%s"
            .formatted(quotedRow, addresses().get(0).fromThisMachine(), table)
        : null;
  }

  @Override
  public Future<?> start() {
    Authenticator authenticator = port.authenticator();
    HttpContext shared =
        new HttpContext(
            context,
            ingest,
            authenticator,
            new HttpRoutes(vertx, server, new HeadReader(ingest, authenticator), services),
            new HttpSignIn(authenticator, ingest),
            new TokenEndpoint(authenticator),
            new RequestSubmitter(vertx, ingest, keys));
    server.sweepEvery(context, ingest.limits().sweepPeriodMillis());
    return server.listenHttp1(context, options(), socket -> new RestConnection(socket, shared));
  }

  @Override
  public Future<?> stop() {
    return server.stop();
  }

  private static HttpServerOptions options() {
    return new HttpServerOptions()
        .setStrictThreadMode(true)
        .setPerMessageWebSocketCompressionSupported(false)
        .setPerFrameWebSocketCompressionSupported(false)
        .setMaxInitialLineLength(MAX_LINE_BYTES)
        .setMaxHeaderSize(MAX_HEADER_BYTES)
        .setMaxChunkSize(RequestBody.BLOCK_BYTES);
  }
}

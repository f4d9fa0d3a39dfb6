package io.headwater.rest;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.SocketListener;
import io.headwater.core.net.SocketServer;
import io.headwater.core.source.Listener;
import io.headwater.core.source.PathService;
import io.headwater.core.text.Sizes;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes records over HTTP/1.0 and 1.1 on one address. Its event loop owns all its state. */
public final class RestListener extends SocketListener implements Listener {
  static final int MAX_LINE_BYTES = 8 * Sizes.KB;
  static final int MAX_HEADER_BYTES = 16 * Sizes.KB;

  private final IdempotencyKeys keys;
  private final List<PathService> services;

  public RestListener(
      Ingest ingest, IdempotencyKeys keys, ListenerPort port, List<PathService> services) {
    super(Protocol.HTTP, ingest, port);
    this.keys = keys;
    this.services = List.copyOf(services);
  }

  @Override
  public @Nullable String sampleCommand(String table, String quotedRow) {
    return port.endpoint().isOpen()
        ? "curl -d %s http://%s/ingest/%s"
            .formatted(quotedRow, addresses().get(0).fromThisMachine(), table)
        : null;
  }

  @Override
  protected Future<?> listen(SocketServer server) {
    Authenticator authenticator = port.authenticator();
    RestConnection.Shared shared =
        new RestConnection.Shared(
            context,
            ingest,
            authenticator,
            new HttpRoutes(vertx, server, new HeadReader(ingest, authenticator), services),
            new HttpSignIn(authenticator, ingest),
            new TokenEndpoint(authenticator),
            new RequestSubmitter(ingest, keys, decodeWorker(vertx, Protocol.HTTP)));
    return server.listenHttp1(context, options(), socket -> new RestConnection(socket, shared));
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

package io.headwater.grpc.server;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.SocketListener;
import io.headwater.core.net.SocketServer;
import io.headwater.core.source.Listener;
import io.headwater.core.text.Sizes;
import io.netty.handler.codec.http2.Http2Settings;
import io.vertx.core.Future;
import java.util.List;

/** Serves gRPC on one address: over TLS with ALPN, or else as HTTP/2 with prior knowledge. */
public final class GrpcListener extends SocketListener implements Listener {
  static final int MAX_CALLS = 128;
  static final int MAX_HEADER_BYTES = 16 * Sizes.KB;

  private final List<GrpcService> services;

  public GrpcListener(Ingest ingest, ListenerPort port, List<GrpcService> services) {
    super(Protocol.GRPC, ingest, port);
    this.services = List.copyOf(services);
  }

  @Override
  protected Future<?> listen(SocketServer server) {
    GrpcContext shared =
        new GrpcContext(
            ingest,
            port.authenticator(),
            new CallRouter(vertx, services, ingest.limits()),
            context,
            decodeWorker(vertx, Protocol.GRPC));
    return server.listenHttp2(
        context,
        new Http2Settings().maxConcurrentStreams(MAX_CALLS).maxHeaderListSize(MAX_HEADER_BYTES),
        (socket, http2) -> new GrpcConnection(shared, socket, http2));
  }
}

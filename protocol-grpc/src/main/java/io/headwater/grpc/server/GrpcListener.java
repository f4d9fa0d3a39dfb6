package io.headwater.grpc.server;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.DecodeWorker;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.SenderAdmission;
import io.headwater.core.net.SocketAdmission;
import io.headwater.core.net.SocketServer;
import io.headwater.core.source.Listener;
import io.headwater.core.text.Sizes;
import io.netty.handler.codec.http2.Http2Settings;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.List;

/** Serves gRPC on one address: over TLS with ALPN, or else as HTTP/2 with prior knowledge. */
public final class GrpcListener extends VerticleBase implements Listener {
  static final int MAX_CALLS = 128;
  static final int MAX_HEADER_BYTES = 16 * Sizes.KB;

  private final Ingest ingest;
  private final ListenerPort port;
  private final List<GrpcService> services;
  private final SocketServer server;

  public GrpcListener(Ingest ingest, ListenerPort port, List<GrpcService> services) {
    this.ingest = ingest;
    this.port = port;
    this.services = List.copyOf(services);
    SocketAdmission admission =
        new SenderAdmission(
            port,
            Protocol.GRPC,
            ingest,
            (address, reason) -> ingest.refusals().add(RefusalCounts.Outcome.REFUSED, 1));
    this.server = new SocketServer("grpc", port.endpoint().address(), admission);
  }

  @Override
  public Protocol protocol() {
    return Protocol.GRPC;
  }

  @Override
  public List<Address> addresses() {
    return server.addresses();
  }

  @Override
  public Future<?> start() {
    GrpcContext shared =
        new GrpcContext(
            ingest,
            port.authenticator(),
            new CallRouter(vertx, services, ingest.limits()),
            context,
            DecodeWorker.of(vertx, Protocol.GRPC));
    server.sweepEvery(context, ingest.limits().sweepPeriodMillis());
    return server.listenHttp2(
        context,
        new Http2Settings().maxConcurrentStreams(MAX_CALLS).maxHeaderListSize(MAX_HEADER_BYTES),
        (socket, http2) -> new GrpcConnection(shared, socket, http2));
  }

  @Override
  public Future<?> stop() {
    return server.stop();
  }
}

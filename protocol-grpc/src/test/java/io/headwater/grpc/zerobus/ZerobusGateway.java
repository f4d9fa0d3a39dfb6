package io.headwater.grpc.zerobus;

import io.headwater.core.auth.TableGrant;
import io.headwater.core.limits.Limits;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.Tls;
import io.headwater.core.source.SocketListener;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestQueue;
import io.headwater.grpc.server.GrpcProtocol;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stream on a gRPC listener, which only the clients of a {@link TestClients} may use. */
public final class ZerobusGateway extends TestGateway {
  public final TestClients testClients = new TestClients();
  public final ListenerPort listenerPort;
  final ZerobusService service;

  public ZerobusGateway(TestQueue store, Limits limits, @Nullable Tls tls) {
    super(store, NO_ROUTES, limits);
    listenerPort = testClients.listenerPort(tls, false, limits);
    service = new ZerobusService(limits, new TableGrant(List.of("*.proto3")), List.of());
    deploy(new SocketListener(ingest(), listenerPort, new GrpcProtocol(List.of(service))));
  }

  public int openConnections() {
    return listenerPort.limiter().openConnections();
  }
}

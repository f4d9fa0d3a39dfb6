package io.headwater.grpc.zerobus;

import static org.awaitility.Awaitility.await;

import io.headwater.core.auth.Client;
import io.headwater.core.auth.Clients;
import io.headwater.core.auth.Logins;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.auth.Tokens;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Listener;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.net.ConnectionLimiter;
import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.Tls;
import io.headwater.core.route.Router;
import io.headwater.core.text.Sizes;
import io.headwater.grpc.GrpcListener;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.QueueSettings;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** The stream on a gRPC listener, with a real queue. The client "pump" may write main.iot.*. */
final class Gateway implements AutoCloseable {
  static final String TABLE = "main.iot.readings";
  static final String SECRET = SecretHash.newSecret();
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final QueueFixture queue;
  final Ingest ingest;
  final Vertx vertx = Vertx.vertx();
  final Clients clients = new Clients();
  final ConnectionLimiter seats;
  final ListenerPort listenerPort;
  private final Listener listener;
  private final String deployment;

  Gateway(Path directory, Limits limits, Tls tls) throws IOException {
    queue =
        new QueueFixture(
            directory.resolve("queue"),
            new QueueSettings(32 * Sizes.MB, QueueSettings.Compression.NONE, 40));
    ingest = queue.ingest(new Router(List.of(), null), limits);
    clients.replaceAll(
        List.of(
            new Client(
                "pump",
                SecretHash.ofNewSecret(SECRET),
                List.of("main.iot.*"),
                List.of(),
                List.of())));
    Tokens tokens =
        new Tokens(new byte[32], Duration.ofHours(1), MachineClock.system()::now, clients);
    seats = new ConnectionLimiter(limits.connections(), limits.connectionsPerAddress());
    listenerPort =
        new ListenerPort(
            new Endpoint(new Address("127.0.0.1", 0), tls, false, false, false),
            new Logins(clients, tokens, Duration.ZERO),
            seats);
    listener =
        new GrpcListener(
            ingest,
            listenerPort,
            List.of(new ZerobusService(limits, new TableGrant(List.of("*.proto3")))));
    deployment = vertx.deployVerticle(listener).await();
  }

  int port() {
    return listener.addresses().get(0).port();
  }

  static void until(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(10)).atMost(PATIENCE).until(condition);
  }

  Future<Void> stop() {
    ingest.stopTaking();
    return vertx.undeploy(deployment);
  }

  @Override
  public void close() throws IOException {
    queue.gate().release();
    vertx.close().await();
    queue.close();
  }
}

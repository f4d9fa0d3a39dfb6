package io.headwater.grpc.otlp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.Clients;
import io.headwater.core.auth.Logins;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.auth.Tokens;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Listener;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.net.ConnectionLimiter;
import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.route.Router;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Sizes;
import io.headwater.grpc.GrpcListener;
import io.headwater.rest.IdempotencyKeys;
import io.headwater.rest.RestListener;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.QueueSettings;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** OTLP on both listeners, with a real queue. The client "pump" may write local.default.*. */
final class Gateway implements AutoCloseable {
  static final ObjectMapper JSON = new ObjectMapper();
  static final String SECRET = SecretHash.newSecret();

  final QueueFixture queue;
  final Ingest ingest;
  final Vertx vertx = Vertx.vertx();
  private final Listener grpc;
  private final Listener http;

  Gateway(Path directory, Limits limits, boolean anonymous) throws IOException {
    this(directory, limits, anonymous, OtlpTables.LOCAL);
  }

  Gateway(Path directory, Limits limits, boolean anonymous, OtlpTables tables) throws IOException {
    queue =
        new QueueFixture(
            directory, new QueueSettings(32 * Sizes.MB, QueueSettings.Compression.NONE, 40));
    ingest = queue.ingest(new Router(List.of(), null), limits);
    Clients clients = new Clients();
    clients.replaceAll(
        List.of(
            new Client(
                "pump",
                SecretHash.ofNewSecret(SECRET),
                List.of("local.default.*"),
                List.of(),
                List.of())));
    Tokens tokens =
        new Tokens(new byte[32], Duration.ofHours(1), MachineClock.system()::now, clients);
    ListenerPort listenerPort =
        new ListenerPort(
            new Endpoint(new Address("127.0.0.1", 0), null, anonymous, false, false),
            new Logins(clients, tokens, Duration.ZERO),
            new ConnectionLimiter(100, 100));
    grpc = new GrpcListener(ingest, listenerPort, List.of(new OtlpGrpc(ingest, tables)));
    http =
        new RestListener(
            ingest,
            IdempotencyKeys.load(ingest),
            listenerPort,
            List.of(new OtlpHttp(ingest, tables)));
    vertx.deployVerticle(grpc).await();
    vertx.deployVerticle(http).await();
  }

  String grpcUrl() {
    return "http://" + grpc.addresses().get(0);
  }

  String httpUrl() {
    return "http://" + http.addresses().get(0);
  }

  /** The rows as they leave the queue. */
  List<JsonNode> rows(Signal signal) throws IOException, UnfitException {
    List<JsonNode> rows = new ArrayList<>();
    for (QueuedRecord record : queue.records(OtlpTables.LOCAL.of(signal).name())) {
      rows.add(JSON.readTree(Shaper.of(List.of()).shape(record).row().json()));
    }
    return rows;
  }

  @Override
  public void close() throws IOException {
    queue.gate().release();
    vertx.close().await();
    queue.close();
  }
}

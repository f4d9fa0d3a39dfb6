package io.headwater.grpc.otlp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.source.Listener;
import io.headwater.core.source.SocketListener;
import io.headwater.core.source.TableSchemas;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestQueue;
import io.headwater.grpc.server.GrpcProtocol;
import io.headwater.rest.IdempotencyKeys;
import io.headwater.rest.RestProtocol;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** OTLP on both listeners. The client "pump" may write local.default.*. */
final class OtlpGateway extends TestGateway {
  static final OtlpTables NO_TABLES = new OtlpTables(null, null, null);
  static final OtlpTables TABLES =
      new OtlpTables(
          new TableName("local.default.otel_spans"),
          new TableName("local.default.otel_logs"),
          new TableName("local.default.otel_metrics"));
  static final ObjectMapper JSON = new ObjectMapper();

  private final Listener grpc;
  private final Listener http;

  OtlpGateway(TestQueue store, Limits limits, boolean anonymous) throws IOException {
    this(store, limits, anonymous, TABLES);
  }

  OtlpGateway(TestQueue store, Limits limits, boolean anonymous, OtlpTables tables)
      throws IOException {
    super(store, NO_ROUTES, limits);
    Ingest ingest = ingest();
    ListenerPort listenerPort =
        new TestClients(TestClients.client("pump", "local.default.*"))
            .listenerPort(null, anonymous, limits);
    grpc =
        deploy(
            new SocketListener(
                ingest,
                listenerPort,
                new GrpcProtocol(List.of(new OtlpGrpcService(ingest, tables)))));
    http =
        deploy(
            new SocketListener(
                ingest,
                listenerPort,
                new RestProtocol(
                    IdempotencyKeys.load(ingest),
                    List.of(new OtlpHttpService(ingest, tables)),
                    TableSchemas.HIDDEN)));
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
    for (QueuedRecord record : store().records(TABLES.of(signal).name())) {
      rows.add(JSON.readTree(Shaper.of(List.of()).shape(record).row().json()));
    }
    return rows;
  }
}

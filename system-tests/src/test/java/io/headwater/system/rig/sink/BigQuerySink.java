package io.headwater.system.rig.sink;

import io.headwater.bigquery.standin.BigQueryStandIn;
import io.headwater.system.rig.GatewayProcess;
import io.vertx.grpc.common.GrpcStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The BigQuery stand-in, and its faults. */
public final class BigQuerySink implements Sink {
  /** Only the server knows that a code is too long. */
  private static final String COLUMNS =
      Sink.columns()
              .replaceAll("\\b(BIG)?INT\\b", "INT64")
              .replace("VARIANT", "JSON")
              .replace(":", "")
          + ", code STRING(3)";

  private final BigQueryStandIn standIn = BigQueryStandIn.start();
  private final Path key;

  public BigQuerySink(Path directory, List<String> tables, Consumer<String> onRow)
      throws IOException {
    key = Files.writeString(directory.resolve("bigquery-key.json"), standIn.keyJson());
    tables.forEach(table -> standIn.table(table, COLUMNS));
    standIn.ackDelay(Duration.ofMillis(20));
    standIn.onRow(row -> onRow.accept(row.json()));
  }

  @Override
  public String name() {
    return "bigquery";
  }

  @Override
  public List<String> keys() {
    return List.of("endpoint: " + standIn.endpoint());
  }

  /** The default credentials lead to the stand-in, and nothing looks for a metadata server. */
  @Override
  public Map<String, String> environment() {
    return Map.of("GOOGLE_APPLICATION_CREDENTIALS", key.toString(), "NO_GCE_CHECK", "true");
  }

  @Override
  public String unfitRecord() {
    return "{\"code\":\"long\"}";
  }

  @Override
  public void addColumn(String table, String column) {
    standIn.table(table, COLUMNS + ", " + column + " STRING");
  }

  @Override
  public void beginOutage(GatewayProcess gateway) {
    standIn.down();
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        onAppends("append error", "other", GrpcStatus.INTERNAL),
        onAppends("throttled append", "throttled", GrpcStatus.RESOURCE_EXHAUSTED),
        onOpens("revoked grant", "table", GrpcStatus.PERMISSION_DENIED),
        onOpens("missing table", "table", GrpcStatus.NOT_FOUND),
        onOpens("wrong credentials", "credentials", GrpcStatus.UNAUTHENTICATED),
        new Fault("link down", "unreachable", standIn::down),
        new Fault("silent stream", "timeout", standIn::goSilent));
  }

  @Override
  public void holdAcks() {
    standIn.holdAcks();
  }

  @Override
  public void heal() {
    standIn.heal();
  }

  @Override
  public void close() {
    standIn.close();
  }

  private Fault onAppends(String name, String problem, GrpcStatus status) {
    return new Fault(name, problem, () -> standIn.refuseAppends(status, "Refused"));
  }

  /** Also ends the open streams, so that there is an open to hit. */
  private Fault onOpens(String name, String problem, GrpcStatus status) {
    return new Fault(
        name,
        problem,
        () -> {
          standIn.refuseOpens(status, "Refused");
          standIn.failStreams(GrpcStatus.INTERNAL, "Failed");
        });
  }
}

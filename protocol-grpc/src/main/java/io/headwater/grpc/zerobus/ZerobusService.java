package io.headwater.grpc.zerobus;

import io.headwater.core.arrow.FlightData;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.fit.RelayedColumns;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Header;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Glob;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import io.headwater.grpc.server.GrpcService;
import io.vertx.grpc.common.GrpcStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Zerobus's two streams, and what their calls share. Thread-safe. */
public final class ZerobusService implements GrpcService {
  static final String METHOD = "/databricks.zerobus.Zerobus/EphemeralStream";
  static final String ARROW_METHOD = "/" + FlightData.SERVICE + "/" + FlightData.METHOD;

  /** The bound on all open streams' descriptors and schemas, which outlive their messages. */
  static final int MAX_OPEN_SCHEMA_BYTES = 4 * Sizes.MB;

  private static final Logger LOG = LoggerFactory.getLogger(ZerobusService.class);

  /** Further tables get no line in the log about their syntax. */
  private static final int MAX_LOGGED_TABLES = 100;

  final Limits limits;
  final Semaphore schemaBudget = new Semaphore(MAX_OPEN_SCHEMA_BYTES);

  /** Bounds the decompressed Arrow batches that wait for another turn on the worker. */
  final Semaphore waitingBatchBudget;

  private final TableGrant proto3Tables;
  private final List<Glob> gatewayClients;
  private final Set<TableName> logged = new HashSet<>();

  /**
   * Makes the service for one listener.
   *
   * @param proto3Tables the tables for which a descriptor that does not show its syntax is proto3
   * @param gatewayClients globs of the clients whose system columns are kept
   */
  public ZerobusService(Limits limits, TableGrant proto3Tables, List<String> gatewayClients) {
    this.limits = limits;
    this.waitingBatchBudget = new Semaphore(limits.requestBytes());
    this.proto3Tables = proto3Tables;
    this.gatewayClients = gatewayClients.stream().map(Glob::new).toList();
  }

  @Override
  public List<String> methods() {
    return List.of(METHOD, ARROW_METHOD);
  }

  @Override
  public @Nullable String whyUnsupported(String method) {
    return method.startsWith("/" + FlightData.SERVICE + "/")
        ? "of Arrow Flight, the gateway serves only " + FlightData.METHOD
        : null;
  }

  @Override
  public boolean isStreaming() {
    return true;
  }

  @Override
  public CallHandler open(String method, String table, String client) {
    boolean isGateway =
        !client.isEmpty() && gatewayClients.stream().anyMatch(glob -> glob.matches(client));
    List<Header> headers = isGateway ? List.of(RelayedColumns.HEADER) : List.of();
    return method.equals(ARROW_METHOD)
        ? new ArrowStream(this, table, headers)
        : new ZerobusStream(this, table, headers);
  }

  @Override
  public GrpcStatus statusOf(Refusal.Kind kind) {
    return switch (kind) {
      case UNDECODABLE -> GrpcStatus.INVALID_ARGUMENT;
      case NO_TABLE -> GrpcStatus.NOT_FOUND;
      case UNAUTHENTICATED -> GrpcStatus.UNAUTHENTICATED;
      case FORBIDDEN -> GrpcStatus.PERMISSION_DENIED;
      case TOO_LARGE -> GrpcStatus.OUT_OF_RANGE;
      case FULL -> GrpcStatus.RESOURCE_EXHAUSTED;
      case UNAVAILABLE -> GrpcStatus.UNAVAILABLE;
    };
  }

  /** The table that a stream names, if the name is valid and its client may write there. */
  static TableName allowedTable(String name, Intake intake) throws Refusal {
    TableName table = TableName.parse(name);
    if (table == null) {
      throw Refusal.undecodable(
          "the table name " + Text.quote(name) + " is not of the form " + TableName.FORM);
    }
    intake.requireAllowed(new Message(name, name, List.of(), new byte[0]));
    return table;
  }

  /** Proto2 by default: Databricks' tools write it, and a missing reading must not become 0. */
  synchronized ProtoSyntax assumedSyntaxOf(TableName table) {
    if (proto3Tables.covers(table)) {
      return ProtoSyntax.PROTO3;
    }
    if (logged.size() < MAX_LOGGED_TABLES && logged.add(table)) {
      LOG.warn(
          "A stream's descriptor does not show its syntax, so it is read as proto2, and a field"
              + " that is not sent is NULL. If it is proto3, add its table to proto3_tables to keep"
              + " its zeros: table={}",
          table);
    }
    return ProtoSyntax.PROTO2;
  }
}

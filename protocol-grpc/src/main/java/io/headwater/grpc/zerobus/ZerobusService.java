package io.headwater.grpc.zerobus;

import io.headwater.core.auth.TableGrant;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.text.Sizes;
import io.headwater.grpc.server.GrpcService;
import io.vertx.grpc.common.GrpcStatus;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Zerobus's {@code EphemeralStream} method, and what its streams share. Thread-safe. */
public final class ZerobusService implements GrpcService {
  static final String METHOD = "/databricks.zerobus.Zerobus/EphemeralStream";
  static final String NO_ARROW =
      "Headwater takes no Arrow records: open a JSON or protobuf stream instead";

  /** The bound on the descriptors of all open streams, which outlive their messages. */
  static final int MAX_OPEN_DESCRIPTOR_BYTES = 4 * Sizes.MB;

  private static final Logger LOG = LoggerFactory.getLogger(ZerobusService.class);

  /** Further tables get no line in the log about their syntax. */
  private static final int MAX_LOGGED_TABLES = 100;

  final Limits limits;
  final Semaphore descriptorBudget = new Semaphore(MAX_OPEN_DESCRIPTOR_BYTES);
  private final TableGrant proto3Tables;
  private final Set<TableName> logged = new HashSet<>();

  /** A descriptor that does not show its syntax is proto3 for {@code proto3Tables}, else proto2. */
  public ZerobusService(Limits limits, TableGrant proto3Tables) {
    this.limits = limits;
    this.proto3Tables = proto3Tables;
  }

  @Override
  public List<String> methods() {
    return List.of(METHOD);
  }

  @Override
  public @Nullable String whyUnsupported(String method) {
    return method.startsWith("/arrow.flight.protocol.FlightService/") ? NO_ARROW : null;
  }

  @Override
  public boolean isStreaming() {
    return true;
  }

  @Override
  public CallHandler open(String method, String table) {
    return new ZerobusStream(this, table);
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

  @Override
  public byte[] closeSignal(Duration left) {
    return new ProtoWriter().message(3, new ProtoWriter().duration(1, left)).toByteArray();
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

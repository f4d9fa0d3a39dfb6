package io.headwater.grpc.zerobus;

import io.headwater.core.auth.TableGrant;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.text.Sizes;
import io.headwater.grpc.server.GrpcService;
import io.vertx.grpc.common.GrpcStatus;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Zerobus's {@code EphemeralStream} method. */
public final class ZerobusService implements GrpcService {
  static final String METHOD = "/databricks.zerobus.Zerobus/EphemeralStream";
  static final String NO_ARROW =
      "Headwater takes no Arrow records: open a JSON or protobuf stream instead";

  /** The bound on the descriptors of all open streams, which outlive their messages. */
  static final int MAX_OPEN_DESCRIPTOR_BYTES = 4 * Sizes.MB;

  private final Limits limits;
  private final AssumedSyntax assumedSyntax;
  private final Semaphore descriptorBudget = new Semaphore(MAX_OPEN_DESCRIPTOR_BYTES);

  /** A descriptor that does not show its syntax is proto3 for {@code proto3Tables}, else proto2. */
  public ZerobusService(Limits limits, TableGrant proto3Tables) {
    this.limits = limits;
    this.assumedSyntax = new AssumedSyntax(proto3Tables);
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
    return new ZerobusStream(limits, assumedSyntax, table, descriptorBudget);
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
}

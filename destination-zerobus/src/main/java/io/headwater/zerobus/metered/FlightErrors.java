package io.headwater.zerobus.metered;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.DeliveryFailure.Reopen;
import io.headwater.core.model.TableName;
import io.headwater.zerobus.flight.FlightFailure;
import io.headwater.zerobus.workspace.ZerobusFailures;
import io.netty.handler.proxy.ProxyConnectException;
import io.vertx.grpc.common.GrpcStatus;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;

/**
 * Turns the end of a Flight stream into a {@link DeliveryFailure}. No such failure blames a row:
 * only a refusal of the row as JSON can.
 */
record FlightErrors(ZerobusFailures failures) {
  private static final String ROTATION = "Error Code: 6002, ";

  /** Whether the server or a proxy does not take Arrow. */
  static boolean isRefusal(DeliveryFailure failure) {
    return failure.reopen() == Reopen.WITH_NEW_SCHEMA;
  }

  DeliveryFailure of(TableName table, FlightFailure failure) {
    String detail = failure.detail();
    return switch (failure.reason()) {
      case UNSUPPORTED_TABLE, UNSUPPORTED_ROWS, OTHER_COLUMNS, DISPLACED ->
          failures.of(Problem.OTHER, detail).reopening(Reopen.AT_ONCE);
      case STATUS -> status(table, Objects.requireNonNull(failure.status()), detail);
      case NOT_GRPC -> notGrpc(Objects.requireNonNull(failure.status()), detail);
      case BAD_REPLY -> refusal("Zerobus did not keep to the Arrow protocol: " + detail);
      case RESET -> failures.of(Problem.OTHER, detail);
      case ROTATED -> failures.of(Problem.ROTATED, detail);
      case NO_CONNECTION -> noConnection(Objects.requireNonNullElse(failure.getCause(), failure));
      case CONNECTION_LOST ->
          failures.of(Problem.UNREACHABLE, failures.settings().endpoint() + ": " + detail);
      case NO_REPLY -> failures.of(Problem.TIMEOUT, detail);
      case CLOSED -> ZerobusFailures.closed();
    };
  }

  private DeliveryFailure status(TableName table, GrpcStatus status, String message) {
    String detail = status.name() + ": " + message;
    return switch (status) {
      case INVALID_ARGUMENT, UNIMPLEMENTED, OUT_OF_RANGE, FAILED_PRECONDITION ->
          refusal("Zerobus refused Arrow with " + detail);
      case UNAUTHENTICATED -> failures.of(Problem.CREDENTIALS, detail);
      case RESOURCE_EXHAUSTED -> failures.of(Problem.THROTTLED, detail);
      case NOT_FOUND, PERMISSION_DENIED -> failures.missingTableOrGrant(table, detail);
      case DEADLINE_EXCEEDED -> failures.of(Problem.TIMEOUT, detail);
      case UNAVAILABLE ->
          failures.of(message.contains(ROTATION) ? Problem.ROTATED : Problem.UNREACHABLE, detail);
      default -> failures.of(Problem.OTHER, detail);
    };
  }

  /** Classifies an HTTP error. 429 and 502 to 504 come as UNAVAILABLE, 401 as UNAUTHENTICATED. */
  private DeliveryFailure notGrpc(GrpcStatus status, String message) {
    String detail = message + " (" + status.name() + ")";
    return switch (status) {
      case UNAUTHENTICATED -> failures.of(Problem.CREDENTIALS, detail);
      case UNAVAILABLE -> failures.of(Problem.UNREACHABLE, detail);
      default -> refusal("something on the way does not pass Arrow: " + detail);
    };
  }

  /** A refusal of Arrow. The table's schema may have changed, so it is read again. */
  private DeliveryFailure refusal(String detail) {
    return failures.of(Problem.OTHER, detail).reopening(Reopen.WITH_NEW_SCHEMA);
  }

  private DeliveryFailure noConnection(Throwable cause) {
    String detail = "No connection to " + failures.settings().endpoint() + ": ";
    if (cause instanceof ProxyConnectException && cause.toString().contains("status: ")) {
      return failures.tunnelRefused(detail + cause.getMessage());
    }
    Throwable inner = Objects.requireNonNullElse(cause.getCause(), cause);
    if (inner instanceof SSLHandshakeException
        && inner.getCause() instanceof CertificateException) {
      return failures.of(Problem.TLS, detail + inner.getMessage());
    }
    return cause instanceof TimeoutException
        ? failures.of(Problem.TIMEOUT, detail + cause.getMessage())
        : failures.of(Problem.UNREACHABLE, detail + inner);
  }
}

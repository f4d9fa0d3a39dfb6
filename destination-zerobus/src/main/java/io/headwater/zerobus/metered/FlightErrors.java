package io.headwater.zerobus.metered;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.model.TableName;
import io.headwater.zerobus.flight.FlightFailure;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import io.headwater.zerobus.workspace.ZerobusFailures;
import io.netty.handler.proxy.ProxyConnectException;
import io.vertx.grpc.common.GrpcStatus;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;

/**
 * Turns the end of a Flight stream into a {@link DeliveryFailure}, and says what that means for the
 * table's transport. No such failure blames a row: only a refusal of the row as JSON can.
 */
final class FlightErrors {
  private static final String ROTATION = "Error Code: 6002, ";

  /** What a failure says about sending the table as Arrow. */
  enum Meaning {
    /** Arrow cannot carry this table. */
    UNSUPPORTED_TABLE,
    /** Arrow cannot carry one batch. */
    UNSUPPORTED_ROWS,
    /** The server or a proxy does not take Arrow. */
    REFUSED,
    /** The server failed, perhaps because of Arrow. */
    SERVER_FAULT,
    /** The server was reached, and the failure is one that JSON mostly meets as well. */
    UNCLEAR,
    /** Nothing: the sign-in, the quota or the link is at fault. */
    NOT_ARROW,
    /** Nothing: the stream was ended from this side. */
    OWN_DOING
  }

  record Diagnosis(DeliveryFailure failure, Meaning meaning) {}

  private final WorkspaceSettings settings;
  private final ZerobusFailures failures;

  FlightErrors(WorkspaceSettings settings) {
    this.settings = settings;
    this.failures = new ZerobusFailures(settings);
  }

  Diagnosis of(TableName table, FlightFailure failure) {
    String detail = failure.detail();
    return switch (failure.reason()) {
      case UNSUPPORTED_TABLE -> diagnosis(Problem.OTHER, detail, Meaning.UNSUPPORTED_TABLE);
      case UNSUPPORTED_ROWS -> diagnosis(Problem.OTHER, detail, Meaning.UNSUPPORTED_ROWS);
      case STATUS -> status(table, Objects.requireNonNull(failure.status()), detail);
      case NOT_GRPC -> notGrpc(Objects.requireNonNull(failure.status()), detail);
      case BAD_REPLY -> refused("Zerobus did not keep to the Arrow protocol: " + detail);
      case RESET -> diagnosis(Problem.OTHER, detail, Meaning.SERVER_FAULT);
      case ROTATED -> diagnosis(Problem.ROTATED, detail, Meaning.UNCLEAR);
      case NO_CONNECTION ->
          new Diagnosis(
              noConnection(Objects.requireNonNullElse(failure.getCause(), failure)),
              Meaning.NOT_ARROW);
      case CONNECTION_LOST ->
          diagnosis(Problem.UNREACHABLE, settings.endpoint() + ": " + detail, Meaning.UNCLEAR);
      case NO_REPLY -> diagnosis(Problem.TIMEOUT, detail, Meaning.UNCLEAR);
      case DISPLACED, OTHER_COLUMNS ->
          new Diagnosis(
              failures.of(Problem.OTHER, detail).reopening(DeliveryFailure.Reopen.AT_ONCE),
              Meaning.OWN_DOING);
      case CLOSED -> new Diagnosis(ZerobusFailures.closed(), Meaning.OWN_DOING);
    };
  }

  private Diagnosis status(TableName table, GrpcStatus status, String message) {
    String detail = status.name() + ": " + message;
    return switch (status) {
      case INVALID_ARGUMENT, UNIMPLEMENTED, OUT_OF_RANGE, FAILED_PRECONDITION ->
          refused("Zerobus refused Arrow with " + detail);
      case UNAUTHENTICATED -> diagnosis(Problem.CREDENTIALS, detail, Meaning.NOT_ARROW);
      case RESOURCE_EXHAUSTED -> diagnosis(Problem.THROTTLED, detail, Meaning.NOT_ARROW);
      case NOT_FOUND, PERMISSION_DENIED ->
          new Diagnosis(failures.missingTableOrGrant(table, detail), Meaning.UNCLEAR);
      case DEADLINE_EXCEEDED -> diagnosis(Problem.TIMEOUT, detail, Meaning.UNCLEAR);
      case UNAVAILABLE ->
          diagnosis(
              message.contains(ROTATION) ? Problem.ROTATED : Problem.UNREACHABLE,
              detail,
              Meaning.UNCLEAR);
      default -> diagnosis(Problem.OTHER, detail, Meaning.SERVER_FAULT);
    };
  }

  /** HTTP 429, 502, 503 and 504 map to UNAVAILABLE, and 401 to UNAUTHENTICATED. */
  private Diagnosis notGrpc(GrpcStatus status, String message) {
    String detail = message + " (" + status.name() + ")";
    return switch (status) {
      case UNAUTHENTICATED -> diagnosis(Problem.CREDENTIALS, detail, Meaning.NOT_ARROW);
      case UNAVAILABLE -> diagnosis(Problem.UNREACHABLE, detail, Meaning.UNCLEAR);
      default -> refused("something on the way does not pass Arrow: " + detail);
    };
  }

  private Diagnosis diagnosis(Problem problem, String detail, Meaning meaning) {
    return new Diagnosis(failures.of(problem, detail), meaning);
  }

  private Diagnosis refused(String detail) {
    return diagnosis(Problem.OTHER, detail, Meaning.REFUSED);
  }

  private DeliveryFailure noConnection(Throwable cause) {
    String detail = "No connection to " + settings.endpoint() + ": ";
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

package io.headwater.zerobus.flight;

import io.headwater.core.model.FatalErrors;
import io.headwater.zerobus.arrow.NotEncodableException;
import io.vertx.grpc.common.GrpcStatus;
import org.jspecify.annotations.Nullable;

/** Why a Flight stream did not open, or ended. Its text comes from outside, and is not redacted. */
public final class FlightFailure extends Exception {
  private static final long serialVersionUID = 1L;

  public enum Reason {
    /** Arrow cannot carry any row of a table with this schema. */
    UNSUPPORTED_TABLE,
    /** Arrow cannot carry a batch. All earlier batches are confirmed. */
    UNSUPPORTED_ROWS,
    /** A batch needs a stream with other columns. All earlier batches are confirmed. */
    OTHER_COLUMNS,
    /** The server ended the call with a gRPC status. */
    STATUS,
    /** The answer was plain HTTP. The status is the one that gRPC maps its code to. */
    NOT_GRPC,
    /** A reply was unreadable, too large or impossible. */
    BAD_REPLY,
    /** The server reset the call. */
    RESET,
    /** The server asked for a new stream. */
    ROTATED,
    /** No connection was made. The cause says why. */
    NO_CONNECTION,
    CONNECTION_LOST,
    /** The call was given up while it waited for a reply. */
    NO_REPLY,
    /** The connection was dropped to stop another stream's bytes. */
    DISPLACED,
    /** The stream or the client was closed. */
    CLOSED
  }

  private final Reason reason;
  private final @Nullable GrpcStatus status;

  FlightFailure(Reason reason, String detail) {
    this(reason, null, detail);
  }

  FlightFailure(Reason reason, @Nullable GrpcStatus status, String detail) {
    super(detail, null, false, false);
    this.reason = reason;
    this.status = status;
  }

  FlightFailure(Reason reason, Throwable cause) {
    super(cause.toString(), cause, false, false);
    this.reason = reason;
    this.status = null;
  }

  /** Wraps any fault of the encoder, even a native library that fails to load, so JSON is tried. */
  static FlightFailure notEncoded(Reason reason, Throwable cause) {
    if (!(cause instanceof LinkageError)) {
      FatalErrors.check(cause);
    }
    boolean isRefusal = cause instanceof NotEncodableException;
    return new FlightFailure(
        reason, isRefusal ? String.valueOf(cause.getMessage()) : "the encoder failed: " + cause);
  }

  public Reason reason() {
    return reason;
  }

  /** The gRPC status, or null unless the server or a proxy answered with one. */
  public @Nullable GrpcStatus status() {
    return status;
  }

  public String detail() {
    return String.valueOf(getMessage());
  }
}

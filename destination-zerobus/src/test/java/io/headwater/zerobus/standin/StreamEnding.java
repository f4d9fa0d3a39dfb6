package io.headwater.zerobus.standin;

import com.google.protobuf.Any;
import com.google.rpc.ErrorInfo;
import com.google.rpc.Status;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.server.GrpcServerResponse;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** The status that ends a call. The causes are those of a refused Arrow schema. */
record StreamEnding(GrpcStatus status, String message, @Nullable String causes) {
  StreamEnding(GrpcStatus status, String message) {
    this(status, message, null);
  }

  static StreamEnding numbered(GrpcStatus status, String text, int errorCode) {
    return new StreamEnding(status, text + " Error Code: " + errorCode + ", Error State: 0.");
  }

  static StreamEnding schemaMismatch(String causes) {
    return new StreamEnding(
        GrpcStatus.INVALID_ARGUMENT,
        "The Arrow schema does not match the table. Error Code: 8001, Error State: 0.",
        causes);
  }

  void send(GrpcServerResponse<?, ?> response) {
    if (causes != null) {
      ErrorInfo info =
          ErrorInfo.newBuilder()
              .setReason("SCHEMA_VALIDATION_FAILED")
              .setDomain("zerobus.databricks.com")
              .putMetadata("causes", causes)
              .build();
      Status details =
          Status.newBuilder()
              .setCode(status.code)
              .setMessage(message)
              .addDetails(Any.pack(info))
              .build();
      response
          .trailers()
          .set(
              "grpc-status-details-bin",
              Base64.getEncoder().withoutPadding().encodeToString(details.toByteArray()));
    }
    response.status(status).statusMessage(message).end();
  }
}

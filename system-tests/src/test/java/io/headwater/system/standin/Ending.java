package io.headwater.system.standin;

import io.vertx.grpc.common.GrpcStatus;

/** The status that ends a call. */
record Ending(GrpcStatus status, String message) {
  static Ending numbered(GrpcStatus status, String text, int errorCode) {
    return new Ending(status, text + " Error Code: " + errorCode + ", Error State: 0.");
  }
}

package io.headwater.grpc.otlp;

import java.io.IOException;

/** Why one span, log record or data point gives no row. The rest of its request is kept. */
final class RowRejection extends IOException {
  private static final long serialVersionUID = 1L;

  RowRejection(String reason) {
    super(reason);
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}

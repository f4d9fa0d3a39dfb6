package io.headwater.grpc.server;

import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.server.GrpcServerResponse;
import org.jspecify.annotations.Nullable;

/** Writes a call's replies, and counts those that the client has not read. */
final class ReplyWriter {
  private static final int MAX_UNSENT_REPLIES = 256;

  private final Runnable onDrained;

  /** The response, or null once closed, since it keeps the library's buffer for the call alive. */
  private @Nullable GrpcServerResponse<Buffer, Buffer> response;

  private int unsent;
  private byte @Nullable [] last;

  /** Runs {@code onDrained} when a client that was behind has read some replies. */
  ReplyWriter(GrpcServerResponse<Buffer, Buffer> response, Runnable onDrained) {
    this.response = response;
    this.onDrained = onDrained;
  }

  void writeHead() {
    if (response != null) {
      response.writeHead();
    }
  }

  void send(byte[] message) {
    if (response != null) {
      unsent++;
      last = message;
      response.write(Buffer.buffer(message)).onComplete(sentOrFailed -> onWritten());
    }
  }

  /** The last reply that was written, if any. */
  byte @Nullable [] last() {
    return last;
  }

  boolean isBackedUp() {
    return unsent >= MAX_UNSENT_REPLIES;
  }

  boolean hasSentAll() {
    return unsent == 0;
  }

  void close() {
    response = null;
  }

  private void onWritten() {
    if (unsent-- == MAX_UNSENT_REPLIES) {
      onDrained.run();
    }
  }
}

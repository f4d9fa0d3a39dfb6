package io.headwater.zerobus.flight;

import io.headwater.core.arrow.FlightAck;
import io.headwater.core.arrow.FlightData;
import io.headwater.core.model.TableName;
import io.headwater.zerobus.arrow.ArrowMessage;
import io.headwater.zerobus.flight.FlightFailure.Reason;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Timer;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.client.GrpcClientResponse;
import io.vertx.grpc.common.GrpcErrorException;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.common.InvalidMessageException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One {@code DoPut} call: what was written, and what the server has said of it. */
final class FlightCall {
  /**
   * A message that is not wholly confirmed.
   *
   * @param number its place among all of the connection's messages
   * @param endRow the call's rows up to its end
   */
  private record Written(long number, int bytes, long endRow) {}

  private final FlightConnection connection;
  private final Promise<FlightCall> ready = Promise.promise();
  private final Deque<Written> unconfirmed = new ArrayDeque<>();
  private @Nullable GrpcClientRequest<Buffer, Buffer> request;
  private Runnable onChange = () -> {};
  private long nextOffset;
  private long writtenRows;
  private long confirmedRows;
  private boolean isRotating;
  private @Nullable FlightFailure failure;

  FlightCall(FlightConnection connection) {
    this.connection = connection;
  }

  /** Succeeds once the server has taken the token and the schema. Fails with a FlightFailure. */
  Future<FlightCall> start(TableName table, String token, byte[] schemaHeader) {
    connection
        .request(this)
        .onFailure(this::broke)
        .onSuccess(
            made -> {
              request = made;
              made.headers()
                  .add("authorization", "Bearer " + token)
                  .add("x-databricks-zerobus-table-name", table.name())
                  .add("user-agent", "headwater");
              made.response().onSuccess(this::read).onFailure(this::broke);
              made.write(Buffer.buffer(FlightData.schema(schemaHeader)));
            });
    return ready.future();
  }

  /** Sets the listener for each ack, the rotation signal and the end of the call. */
  void onChange(Runnable listener) {
    onChange = listener;
  }

  FlightConnection connection() {
    return connection;
  }

  void write(ArrowMessage message) {
    writtenRows += message.rows();
    unconfirmed.add(new Written(connection.nextNumber(), message.bytes(), writtenRows));
    byte[] data = FlightData.batch(message.header(), nextOffset++, message.body());
    Objects.requireNonNull(request).write(Buffer.buffer(data));
  }

  long confirmedRows() {
    return confirmedRows;
  }

  boolean isRotating() {
    return isRotating;
  }

  /** Why the call ended, or null while it lasts. */
  @Nullable FlightFailure failure() {
    return failure;
  }

  /** Whether the server owes no reply. */
  boolean isDrained() {
    return ready.future().succeeded() && unconfirmed.isEmpty();
  }

  /** The unconfirmed bytes that were written after the connection's message of that number. */
  long bytesAfter(long number) {
    return unconfirmed.stream().filter(w -> w.number() > number).mapToLong(Written::bytes).sum();
  }

  /** Ends the call from this side: in good order if it is drained, and else at once. */
  void close(FlightFailure why) {
    if (failure != null) {
      return;
    }
    GrpcClientRequest<Buffer, Buffer> made = request;
    if (made == null || !isDrained()) {
      end(why, true);
      return;
    }
    failure = why;
    made.end();
    Timer deadline = connection.replyDeadline();
    made.response().compose(GrpcClientResponse::end).onComplete(ended -> deadline.cancel());
    deadline.onComplete(
        over -> {
          if (over.succeeded()) {
            made.cancel();
          }
          connection.release(this, false);
        });
    onChange.run();
  }

  /** Ends the call because the server or the connection has ended it. */
  void fail(FlightFailure why) {
    end(why, false);
  }

  private void end(FlightFailure why, boolean isGivenUp) {
    if (failure != null) {
      return;
    }
    failure = why;
    connection.release(this, isGivenUp);
    if (request != null) {
      connection.reset(request);
    }
    ready.tryFail(why);
    onChange.run();
  }

  private void read(GrpcClientResponse<Buffer, Buffer> response) {
    GrpcStatus early = response.status();
    if (early != null && !response.headers().contains("grpc-status")) {
      fail(new FlightFailure(Reason.NOT_GRPC, early, "the answer was an HTTP error, not gRPC"));
      return;
    }
    response.handler(this::onReply);
    response.invalidMessageHandler(this::broke);
    response.end().onComplete(ended -> onEnd(response, ended.cause()));
  }

  private void onEnd(GrpcClientResponse<Buffer, Buffer> response, Throwable cause) {
    GrpcStatus status = response.status();
    if (status == null) {
      broke(cause);
    } else {
      connection.heard(0);
      String message = Objects.requireNonNullElse(response.statusMessage(), "");
      fail(new FlightFailure(Reason.STATUS, status, message));
    }
  }

  private void broke(Throwable cause) {
    if (cause instanceof InvalidMessageException) {
      fail(new FlightFailure(Reason.BAD_REPLY, "a reply was too large or unreadable"));
    } else if (cause instanceof GrpcErrorException reset) {
      fail(new FlightFailure(Reason.RESET, "the stream was reset: " + reset.error()));
    } else {
      fail(new FlightFailure(Reason.CONNECTION_LOST, cause));
    }
  }

  /** Handles an ack. Only its count of rows confirms, as a message may become durable in pieces. */
  private void onReply(Buffer bytes) {
    if (failure != null) {
      return;
    }
    FlightAck reply = FlightAck.read(bytes.getBytes());
    if (reply == null) {
      fail(new FlightFailure(Reason.BAD_REPLY, "a reply was no ack"));
    } else if (reply.rows() < 0 || reply.rows() > writtenRows || reply.offset() >= nextOffset) {
      String detail =
          "an ack was for %d rows up to offset %d, and %d rows up to offset %d were sent"
              .formatted(reply.rows(), reply.offset(), writtenRows, nextOffset - 1);
      fail(new FlightFailure(Reason.BAD_REPLY, detail));
    } else {
      confirmedRows = Math.max(confirmedRows, reply.rows());
      isRotating |= reply.closesIn() != null;
      long received = 0;
      while (!unconfirmed.isEmpty() && unconfirmed.element().endRow() <= confirmedRows) {
        received = unconfirmed.remove().number();
      }
      connection.heard(received);
      ready.tryComplete(this);
      onChange.run();
    }
  }
}

package io.headwater.zerobus.flight;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.TableStream;
import io.headwater.zerobus.arrow.ArrowEncoder;
import io.headwater.zerobus.flight.FlightFailure.Reason;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Timer;
import io.vertx.grpc.common.GrpcStatus;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One attempt to open a stream: an encoder, a token, a connection and a call that is ready. */
final class StreamOpening {
  private final Context context;
  private final FlightConnector connector;
  private final FlightTable table;
  private final CompletableFuture<TableStream> result;
  private @Nullable FlightCall call;

  StreamOpening(
      Context context,
      FlightConnector connector,
      FlightTable table,
      CompletableFuture<TableStream> result) {
    this.context = context;
    this.connector = connector;
    this.table = table;
    this.result = result;
  }

  void start(Duration timeout) {
    Timer deadline = context.owner().timer(Math.max(1, timeout.toMillis()), TimeUnit.MILLISECONDS);
    deadline.onSuccess(late -> giveUp("no stream opened within " + timeout.toMillis() + "ms"));
    context
        .executeBlocking(() -> table.encoding().encoderFor(table.schema()), false)
        .recover(
            cause -> Future.failedFuture(FlightFailure.notEncoded(Reason.UNSUPPORTED_TABLE, cause)))
        .compose(this::open)
        .onComplete(either -> deadline.cancel())
        .onFailure(this::fail)
        .onSuccess(
            stream -> {
              if (!result.complete(stream)) {
                stream.close();
              }
            });
  }

  private Future<TableStream> open(ArrowEncoder encoder) {
    return context
        .executeBlocking(encoder::schemaHeader, false)
        .compose(header -> call(header, true))
        .map(ready -> new FlightStream(context, table, encoder, ready));
  }

  /** A token can expire early, or the box may have slept, so a refused one is renewed once. */
  private Future<FlightCall> call(byte[] schemaHeader, boolean mayRenew) {
    return Future.fromCompletionStage(table.token(), context)
        .compose(
            token ->
                callWith(token, schemaHeader)
                    .recover(
                        cause -> {
                          GrpcStatus status =
                              cause instanceof FlightFailure known ? known.status() : null;
                          boolean renews = mayRenew && status == GrpcStatus.UNAUTHENTICATED;
                          // A token keeps the grants and the table that it was minted for.
                          if (renews
                              || status == GrpcStatus.PERMISSION_DENIED
                              || status == GrpcStatus.NOT_FOUND) {
                            table.tokenRefused(token);
                          }
                          return renews ? call(schemaHeader, false) : Future.failedFuture(cause);
                        }));
  }

  private Future<FlightCall> callWith(String token, byte[] schemaHeader) {
    return connector
        .connection()
        .compose(
            connection -> {
              if (result.isDone()) {
                return Future.failedFuture("given up");
              }
              // Opens that waited for one connection may be more than the server allows on it.
              if (connection.isFull()) {
                return callWith(token, schemaHeader);
              }
              FlightCall started = new FlightCall(connection);
              call = started;
              return started.start(table.name(), token, schemaHeader);
            });
  }

  private void giveUp(String detail) {
    if (call != null && call.failure() == null) {
      call.close(new FlightFailure(Reason.NO_REPLY, detail));
    } else {
      fail(new FlightFailure(Reason.NO_CONNECTION, new TimeoutException(detail)));
    }
  }

  private void fail(Throwable cause) {
    if (!result.isDone()) {
      result.completeExceptionally(
          cause instanceof FlightFailure failure
              ? table.ended(failure, new FlightTable.Progress(false, false, 0))
              : DeliveryFailure.from(cause));
    }
  }
}

package io.headwater.zerobus.flight;

import static io.vertx.core.Future.failedFuture;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.TableStream;
import io.headwater.core.net.EventLoops;
import io.headwater.zerobus.arrow.ArrowEncoder;
import io.headwater.zerobus.flight.FlightFailure.Reason;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Timer;
import io.vertx.core.VertxOptions;
import io.vertx.grpc.common.GrpcStatus;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens Flight streams. Any thread may call it, but none after {@link #close}. */
public final class FlightClient implements AutoCloseable {
  /** Two workers, so that one may wait for DNS while the other encodes. */
  private static final int WORKERS = 2;

  private static final long CLOSE_TIMEOUT_SECONDS = 2;
  private static final Logger LOG = LoggerFactory.getLogger(FlightClient.class);

  private final FlightSettings settings;
  private final Context context;
  private final FlightConnector connector;
  private final EventLoopWatchdog watch;

  public FlightClient(FlightSettings settings) {
    CountingChannelFactory sockets = new CountingChannelFactory(settings.egress().meter());
    VertxOptions options =
        new VertxOptions()
            .setEventLoopPoolSize(1)
            .setWorkerPoolSize(WORKERS)
            .setInternalBlockingPoolSize(1)
            .setUseDaemonThread(true);
    // Either would make a cache directory under the temp directory.
    options.getFileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
    this.settings = settings;
    this.context = EventLoops.forClient(options, sockets);
    context.owner().exceptionHandler(FlightClient::caught);
    this.connector = new FlightConnector(settings, context, sockets);
    this.watch =
        new EventLoopWatchdog(task -> context.runOnContext(now -> task.run()), System::nanoTime);
  }

  /** Logs an exception. The gRPC client throws at a non-gRPC answer, after resetting the call. */
  private static void caught(Throwable thrown) {
    EventLoopWatchdog.caught(thrown);
    LOG.warn("The Flight client met an error: {}", thrown.toString());
  }

  /** Opens a stream within the connect timeout, or fails with the table's DeliveryFailure. */
  public CompletableFuture<TableStream> open(FlightTable table) {
    StreamOpening opening = new StreamOpening(table);
    context.runOnContext(now -> opening.start());
    return opening.result;
  }

  /** Drops each connection that answers nothing. Call it when an open or an ack has timed out. */
  public void suspectConnection() {
    watch.check();
    context.runOnContext(now -> connector.all().forEach(FlightConnection::suspect));
  }

  /** Ends the streams. Opens that are under way may never end. Blocks for a moment. */
  @Override
  public void close() {
    CompletableFuture<Void> closed = new CompletableFuture<>();
    context.runOnContext(
        now -> {
          connector.all().forEach(FlightConnection::close);
          context.owner().close().onComplete(either -> closed.complete(null));
        });
    closed.completeOnTimeout(null, CLOSE_TIMEOUT_SECONDS, TimeUnit.SECONDS).join();
  }

  /** One attempt to open a stream: an encoder, a token, a connection and a call that is ready. */
  private final class StreamOpening {
    private final FlightTable table;
    private final CompletableFuture<TableStream> result = new CompletableFuture<>();
    private @Nullable FlightCall call;

    StreamOpening(FlightTable table) {
      this.table = table;
    }

    void start() {
      long timeoutMillis = settings.connectTimeout().toMillis();
      Timer deadline = context.owner().timer(Math.max(1, timeoutMillis), TimeUnit.MILLISECONDS);
      deadline.onSuccess(late -> giveUp("no stream opened within " + timeoutMillis + "ms"));
      context
          .executeBlocking(() -> table.encoding().encoderFor(table.schema()), false)
          .recover(cause -> failedFuture(FlightFailure.notEncoded(Reason.UNSUPPORTED_TABLE, cause)))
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

    private Future<FlightCall> call(byte[] header, boolean mayRenew) {
      return Future.fromCompletionStage(table.token(), context)
          .compose(
              token -> callWith(token, header).recover(e -> refused(e, token, header, mayRenew)));
    }

    /** Renews a refused token once, since it can expire early, or the machine may have slept. */
    private Future<FlightCall> refused(
        Throwable cause, String token, byte[] header, boolean mayRenew) {
      GrpcStatus status = cause instanceof FlightFailure known ? known.status() : null;
      boolean renews = mayRenew && status == GrpcStatus.UNAUTHENTICATED;
      // Forget the token on these too: it keeps the grants and the table that it was minted for.
      if (renews || status == GrpcStatus.PERMISSION_DENIED || status == GrpcStatus.NOT_FOUND) {
        table.tokenRefused(token);
      }
      return renews ? call(header, false) : failedFuture(cause);
    }

    private Future<FlightCall> callWith(String token, byte[] header) {
      return connector.connection().compose(connection -> callOn(connection, token, header));
    }

    private Future<FlightCall> callOn(FlightConnection connection, String token, byte[] header) {
      if (result.isDone()) {
        return failedFuture("given up");
      }
      // Opens that waited for one connection may be more than the server allows on it.
      if (connection.isFull()) {
        return callWith(token, header);
      }
      call = new FlightCall(connection);
      return call.start(table.name(), token, header);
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
}

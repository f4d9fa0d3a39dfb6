package io.headwater.zerobus.flight;

import io.headwater.core.destination.TableStream;
import io.headwater.core.net.EventLoops;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens Flight streams. Any thread may call it, but none after {@link #close}. */
public final class FlightClient implements AutoCloseable {
  /** One worker may wait for DNS while the other encodes. */
  private static final int WORKERS = 2;

  private static final long CLOSE_TIMEOUT_SECONDS = 2;
  private static final Logger LOG = LoggerFactory.getLogger(FlightClient.class);

  private final FlightSettings settings;
  private final Vertx vertx;
  private final Context context;
  private final FlightConnector connector;
  private final EventLoopWatchdog watch;

  /** Contacts nobody yet. */
  public FlightClient(FlightSettings settings) {
    CountingChannelFactory sockets = new CountingChannelFactory(settings.egress().meter());
    VertxOptions options =
        new VertxOptions()
            .setEventLoopPoolSize(1)
            .setWorkerPoolSize(WORKERS)
            .setInternalBlockingPoolSize(1)
            .setUseDaemonThread(true)
            // Either would make a cache directory under the temp directory.
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false));
    this.settings = settings;
    this.context = EventLoops.forClient(options, sockets);
    this.vertx = context.owner();
    // The gRPC client throws at an answer that is not gRPC, after it has reset the call.
    vertx.exceptionHandler(
        thrown -> {
          EventLoopWatchdog.caught(thrown);
          LOG.warn("The Flight client met an error: {}", thrown.toString());
        });
    this.connector = new FlightConnector(settings, context, sockets);
    this.watch =
        new EventLoopWatchdog(task -> context.runOnContext(now -> task.run()), System::nanoTime);
  }

  /** Ends within the connect timeout. Fails with the table's DeliveryFailure. */
  public CompletableFuture<TableStream> open(FlightTable table) {
    CompletableFuture<TableStream> result = new CompletableFuture<>();
    context.runOnContext(
        now ->
            new StreamOpening(context, connector, table, result).start(settings.connectTimeout()));
    return result;
  }

  /** An open or an ack has timed out, so a connection on which nothing is answered is dropped. */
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
          vertx.close().onComplete(either -> closed.complete(null));
        });
    closed.completeOnTimeout(null, CLOSE_TIMEOUT_SECONDS, TimeUnit.SECONDS).join();
  }
}

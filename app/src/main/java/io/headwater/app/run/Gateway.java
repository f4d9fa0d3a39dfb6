package io.headwater.app.run;

import io.headwater.app.admin.AdminApi;
import io.headwater.app.admin.AdminToken;
import io.headwater.app.admin.OperationsApi;
import io.headwater.app.admin.SqlApi;
import io.headwater.app.admin.StatusReport;
import io.headwater.app.config.Config;
import io.headwater.app.config.DestinationConfig;
import io.headwater.core.fit.ClockHistory;
import io.headwater.core.fit.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.ListenException;
import io.headwater.core.ingest.Listener;
import io.headwater.core.model.Address;
import io.headwater.local.LocalDestination;
import io.headwater.storage.RocksQueue;
import io.vertx.core.Deployable;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;

/** A running gateway: wires the queue, the listeners and the forwarder, and stops them in order. */
public final class Gateway implements AutoCloseable {
  private final Config config;
  private final Core core;
  private final RocksQueue queue;
  private final Ingest ingest;
  private final List<Delivery> deliveries = new ArrayList<>();
  private final Caretaker caretaker = new Caretaker();
  private final Vertx vertx = newVertx();
  private final List<String> deployments = new CopyOnWriteArrayList<>();
  private final AdminApi admin;
  private volatile List<Listener> listeners = List.of();

  private volatile boolean started;

  private Gateway(Config config, Core core, AdminToken token) throws IOException {
    this.config = config;
    this.core = core;
    this.queue = core.queue();
    this.ingest = core.ingest();
    ClockHistory clock = ClockHistory.open(MachineClock.system(), queue);
    SqlApi sql = new SqlApi(null, List::of);
    for (DestinationConfig target : config.destinations()) {
      Delivery delivery = Delivery.create(target, core, clock);
      deliveries.add(delivery);
      if (delivery.destination() instanceof LocalDestination local) {
        sql = new SqlApi(local, () -> queue.progress(target.name()));
      }
    }
    StatusReport status = new StatusReport(core, deliveries, () -> listeners, this::isReady);
    this.admin =
        new AdminApi(config.admin(), token, status, sql, new OperationsApi(core.operator()));
  }

  /**
   * Returns once every listener takes records. An exception's message is one line for the operator.
   */
  public static Gateway start(Config config) throws IOException {
    Core core = Core.open(config);
    Gateway gateway;
    try {
      gateway = new Gateway(config, core, AdminToken.readOrCreate(config.adminTokenFile()));
    } catch (IOException | RuntimeException e) {
      core.queue().close();
      throw e;
    }
    try {
      gateway.deployAll();
      return gateway;
    } catch (IOException | RuntimeException e) {
      gateway.close();
      throw e;
    }
  }

  public List<Listener> listeners() {
    return listeners;
  }

  public Address adminAddress() {
    return admin.address();
  }

  /**
   * Stops taking records, answers those in flight, collects the destination's last acks, closes.
   */
  @Override
  public void close() throws IOException {
    ingest.stopTaking();
    caretaker.close();
    // A verticle that fails to stop must not keep the queue from closing.
    Future.join(deployments.stream().map(vertx::undeploy).toList()).otherwiseEmpty().await();
    deliveries.forEach(delivery -> delivery.destination().close());
    queue.close();
    vertx.close().await();
  }

  private boolean isReady() {
    return started && ingest.isTaking() && queue.fault() == null;
  }

  private void deployAll() throws IOException {
    // The admin listener stays until Vert.x closes, so that /readyz shows the shutdown.
    await(vertx.deployVerticle(admin));
    List<Listener> created = Listeners.create(config, ingest);
    await(Future.join(created.stream().map(this::deploy).toList()));
    listeners = created;
    for (Delivery delivery : deliveries) {
      await(deploy(delivery.forwarder()));
      caretaker.lookAfter(core, delivery);
    }
    started = true;
  }

  private Future<String> deploy(Deployable verticle) {
    return vertx
        .deployVerticle(verticle)
        .andThen(
            (id, failure) -> {
              if (failure == null) {
                deployments.add(id);
              }
            });
  }

  private static void await(Future<?> step) throws IOException {
    try {
      step.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      Throwable cause = e.getCause();
      throw new IOException(
          cause instanceof ListenException ? cause.getMessage() : String.valueOf(cause), cause);
    }
  }

  private static Vertx newVertx() {
    int cores = Runtime.getRuntime().availableProcessors();
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(Math.min(4, Math.max(2, cores)))
            .setWorkerPoolSize(2)
            .setInternalBlockingPoolSize(2)
            // Either would make a cache directory under the temp directory.
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false)));
  }
}

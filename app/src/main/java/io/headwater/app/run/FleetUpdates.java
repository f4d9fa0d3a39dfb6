package io.headwater.app.run;

import io.headwater.app.config.FleetConfig;
import io.headwater.app.fleet.FleetFile;
import io.headwater.app.fleet.FleetPuller;
import io.headwater.core.status.FleetConfigStatus;
import io.headwater.core.uplink.UplinkMeter;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs a puller while the config has a {@code fleet_config}, and reloads its files. Thread-safe.
 */
final class FleetUpdates implements FleetPuller.Target {
  /** How long a reload waits to say how its pull went. */
  private static final Duration PULL_WAIT = Duration.ofSeconds(20);

  private final OpenStore store;
  private final List<RunningDestination> destinations;
  private final Reloader reloader;
  private final Runnable afterChange;
  private volatile @Nullable FleetPuller puller;
  private boolean isClosed;

  FleetUpdates(
      OpenStore store,
      List<RunningDestination> destinations,
      Reloader reloader,
      Runnable afterChange) {
    this.afterChange = afterChange;
    this.store = store;
    this.destinations = destinations;
    this.reloader = reloader;
  }

  /** Starts, replaces or stops the puller, as the config in force says. */
  synchronized void applyConfig() {
    FleetConfig fleet = isClosed ? null : store.rules().config().fleet();
    FleetPuller old = puller;
    if (old != null && fleet != null && old.settings().equals(fleet.settings())) {
      return;
    }
    if (old != null) {
      old.close();
    }
    FleetPuller next = fleet == null ? null : newPuller(fleet);
    puller = next;
    if (next != null) {
      next.start();
    }
  }

  /** The file that was last downloaded, which may have been refused. */
  @Nullable FleetFile published() {
    FleetPuller running = puller;
    return running == null ? null : running.published();
  }

  /** Starts a pull. The future gives a sentence about it, after a space, or an empty text. */
  CompletableFuture<String> pullNow() {
    FleetPuller running = puller;
    if (running == null) {
      return CompletableFuture.completedFuture("");
    }
    String slow =
        " The fleet file is still being pulled; `headwater status` will show the outcome.";
    return running
        .pullNow()
        .thenApply(done -> " " + running.status().inWords())
        .completeOnTimeout(slow, PULL_WAIT.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Nullable FleetConfigStatus status() {
    FleetPuller running = puller;
    return running == null ? null : running.status();
  }

  synchronized void close() {
    isClosed = true;
    applyConfig();
  }

  @Override
  public @Nullable FleetFile fileInForce() {
    return store.rules().config().fleetFile();
  }

  @Override
  public void apply(FleetFile file, Runnable onceChecked) throws IOException {
    reloader.applyFleetFile(file, onceChecked);
    afterChange.run();
  }

  private FleetPuller newPuller(FleetConfig fleet) {
    UplinkMeter meter =
        destinations.stream()
            .filter(one -> one.name().equals(fleet.settings().destination()))
            .filter(one -> one.destination().traits().isOverUplink())
            .<UplinkMeter>map(RunningDestination::uplink)
            .findAny()
            .orElse(UplinkMeter.NONE);
    return new FleetPuller(
        fleet.settings(), store.config().dataDir(), System.getenv(), meter, this, fleet.fault());
  }
}

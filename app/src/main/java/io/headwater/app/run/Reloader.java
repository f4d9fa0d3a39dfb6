package io.headwater.app.run;

import io.headwater.app.access.AccessControl;
import io.headwater.app.config.Config;
import io.headwater.app.config.FleetConfig;
import io.headwater.app.config.LocalFiles;
import io.headwater.app.fleet.FleetFile;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.source.SourceConfig;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies a changed config to a gateway, or none of it if any part cannot be prepared. */
record Reloader(
    OpenStore store,
    List<RunningDestination> destinations,
    RunningDerivedTables derived,
    AccessControl access,
    RunningSources sources) {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  @FunctionalInterface
  private interface Loader {
    Config load() throws ConfigException, IOException;
  }

  /**
   * Reads the local files again, and logs and returns the outcome as a sentence for the operator.
   * Blocks.
   *
   * @param published the fleet file to try if the one in force does not fit the local files
   */
  synchronized String reload(@Nullable FleetFile published) throws IOException {
    Config started = store.config();
    Path file = started.file();
    Config next;
    try {
      next = apply(() -> file == null ? started : reread(file, published), () -> {});
    } catch (IOException e) {
      LOG.error("The old config stays: {}", e.getMessage());
      throw new IOException("the old config stays: " + e.getMessage(), e);
    }
    List<String> left = needingARestart(started, next);
    String outcome =
        "Reloaded the routes, derived tables, clients, certificates, bridges and sources.";
    outcome +=
        next.environmentNames().isEmpty()
            ? " Secrets are read anew too."
            : " Environment variables are read only at the start, so a new value needs a restart: "
                + String.join(", ", next.environmentNames())
                + ". Secrets in files are read anew.";
    if (!left.isEmpty()) {
      outcome += " These changes need a restart: " + String.join(", ", left) + ".";
    }
    LOG.info("{}", outcome);
    return outcome;
  }

  /** Applies a fleet file with the local files as they were last loaded. Blocks. */
  synchronized void applyFleetFile(FleetFile file, Runnable onceChecked) throws IOException {
    FleetConfig fleet = store.rules().config().fleet();
    if (fleet != null) {
      apply(() -> fleet.local().with(file), onceChecked);
      LOG.info("Applied the fleet file: id={}", file.id());
    }
  }

  private Config reread(Path file, @Nullable FleetFile published)
      throws ConfigException, IOException {
    LocalFiles local = LocalFiles.read(file, System.getenv(), store.config().adapters());
    Config alone = local.alone();
    FleetFile inForce = store.rules().config().fleetFile();
    if (alone.fleet() == null || inForce == null) {
      return alone;
    }
    try {
      return local.with(inForce);
    } catch (ConfigException misfit) {
      try {
        return local.with(Objects.requireNonNullElse(published, inForce));
      } catch (ConfigException neither) {
        throw new IOException(
            "the fleet file in force does not fit the new config: "
                + misfit.getMessage()
                + ". Publish one that fits and reload again, or restart to run without it",
            neither);
      }
    }
  }

  private Config apply(Loader loader, Runnable onceChecked) throws IOException {
    List<PreparedChange> changes = new ArrayList<>();
    Config next;
    try {
      next = loader.load();
      prepare(store.config(), next, changes);
    } catch (ConfigException | IOException | RuntimeException | StackOverflowError e) {
      changes.forEach(PreparedChange::discard);
      boolean isWorded = e instanceof ConfigException || e instanceof IOException;
      throw new IOException(isWorded ? e.getMessage() : e.toString(), e);
    }
    onceChecked.run();
    changes.forEach(PreparedChange::apply);
    return next;
  }

  private void prepare(Config started, Config next, List<PreparedChange> changes)
      throws IOException {
    if (!destinationNamesAndTypes(next).equals(destinationNamesAndTypes(started))) {
      throw new IOException("adding, removing or renaming a destination needs a restart");
    }
    next.requireUsableFiles();
    changes.add(store.clientList().prepare(next.clients()));
    for (RunningDestination running : destinations) {
      int index = next.destinationNames().indexOf(running.name());
      changes.add(running.prepare(next.destinations().get(index)));
    }
    changes.add(derived.prepare(next, store.rules().prepare(next)));
    changes.add(access::refreshCertificates);
    // A connector retries its own failures, so starting one fails only if the gateway is stopping.
    changes.add(
        () -> {
          Future<?> applied = sources.applyConfig(next.connectors()).otherwiseEmpty();
          applied.toCompletionStage().toCompletableFuture().join();
        });
  }

  private static List<String> destinationNamesAndTypes(Config config) {
    return config.destinations().stream()
        .map(destination -> destination.name() + " " + destination.type().name())
        .sorted()
        .toList();
  }

  private static List<String> needingARestart(Config started, Config next) {
    Map<String, Object> before = fixedSettings(started);
    Map<String, Object> after = fixedSettings(next);
    return before.keySet().stream()
        .filter(name -> !Objects.equals(before.get(name), after.get(name)))
        .toList();
  }

  /** The settings that only a restart applies, by the name that the operator is told. */
  private static Map<String, Object> fixedSettings(Config config) {
    Map<String, Object> settings = new LinkedHashMap<>();
    settings.put("data_dir", config.dataDir());
    settings.put("gateway_id", config.gatewayId());
    settings.put("admin", config.admin());
    settings.put("listeners", config.listeners());
    settings.put("queue", List.of(config.queue(), config.whenFull()));
    settings.put("a destination's when_full", byName(config, DestinationConfig::dropsOldest));
    settings.put("limits", config.limits());
    settings.put("token_lifetime", config.tokenLifetime());
    for (SourceConfig source : config.sources()) {
      new TreeMap<>(source.fixedSettings())
          .forEach((name, own) -> settings.merge(name, own, List::of));
    }
    settings.put("dead_letter_table", Optional.ofNullable(config.deadLetterTable()));
    settings.put(
        "the destinations' link, pace and columns",
        byName(config, one -> List.of(one.forwarding(), one.systemColumns())));
    return settings;
  }

  private static Map<String, Object> byName(
      Config config, Function<DestinationConfig, Object> setting) {
    return config.destinations().stream()
        .collect(Collectors.toMap(DestinationConfig::name, setting));
  }
}

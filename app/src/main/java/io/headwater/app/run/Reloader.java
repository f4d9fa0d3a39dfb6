package io.headwater.app.run;

import io.headwater.app.access.AccessControl;
import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.source.SourceConfig;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies a changed config file to a gateway, or none of it if any part cannot be prepared. */
record Reloader(
    OpenStore store,
    List<RunningDestination> destinations,
    RunningDerivedTables derived,
    AccessControl access,
    RunningSources sources) {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  /** Reloads, and logs and returns the outcome as a sentence for the operator. Blocks. */
  synchronized String reload() throws IOException {
    Config started = store.config();
    List<PreparedChange> changes = new ArrayList<>();
    Config next;
    try {
      next =
          started.file() == null
              ? started
              : ConfigLoader.load(started.file(), System.getenv(), started.adapters());
      prepare(started, next, changes);
    } catch (ConfigException | IOException | RuntimeException e) {
      changes.forEach(PreparedChange::discard);
      String why = e instanceof RuntimeException ? e.toString() : e.getMessage();
      LOG.error("The old config stays: {}", why);
      throw new IOException("the old config stays: " + why, e);
    }
    changes.forEach(PreparedChange::apply);

    List<String> left = needingARestart(started, next);
    String outcome =
        "Reloaded the routes, derived tables, clients, secrets, certificates, bridges and sources.";
    if (!left.isEmpty()) {
      outcome += " These changes need a restart: " + String.join(", ", left) + ".";
    }
    LOG.info("{}", outcome);
    return outcome;
  }

  private void prepare(Config started, Config next, List<PreparedChange> changes)
      throws IOException {
    if (!destinationNamesAndTypes(next).equals(destinationNamesAndTypes(started))) {
      throw new IOException("adding, removing or renaming a destination needs a restart");
    }
    next.requireUsableFiles();
    changes.add(store.clientList().prepare());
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

package io.headwater.app.run;

import io.headwater.app.access.TlsFiles;
import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.type.DestinationConfig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies a changed config file to a running gateway, or none of it if any part cannot be prepared.
 */
final class Reloader {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  private final Gateway gateway;

  Reloader(Gateway gateway) {
    this.gateway = gateway;
  }

  /** Blocks. Returns, and logs, what became of it. */
  synchronized String reload() throws IOException {
    Config started = gateway.core().config();
    List<PreparedChange> changes = new ArrayList<>();
    Config next;
    try {
      next = started.file() == null ? started : ConfigLoader.load(started.file(), System.getenv());
      prepare(started, next, changes);
    } catch (ConfigException | IOException | RuntimeException e) {
      changes.forEach(PreparedChange::discard);
      String why = e instanceof RuntimeException ? e.toString() : e.getMessage();
      LOG.error("The old config stays: {}", why);
      throw new IOException("the old config stays: " + why, e);
    }
    changes.forEach(PreparedChange::apply);
    gateway.retryNow();
    List<String> left = needingARestart(started, next);
    String outcome =
        "Reloaded the routes, clients, secrets, certificates and bridges."
            + (left.isEmpty()
                ? ""
                : " These changes need a restart: " + String.join(", ", left) + ".");
    LOG.info("{}", outcome);
    return outcome;
  }

  private void prepare(Config started, Config next, List<PreparedChange> changes)
      throws IOException {
    if (!kinds(next).equals(kinds(started))) {
      throw new IOException("adding, removing or renaming a destination needs a restart");
    }
    TlsFiles.requireUsable(next);
    changes.add(gateway.core().prepareClients());
    for (Delivery delivery : gateway.deliveries()) {
      int index = next.destinationNames().indexOf(delivery.config().name());
      changes.add(delivery.prepare(next.destinations().get(index)));
    }
    changes.add(gateway.core().prepareRules(next));
    changes.add(gateway.accessControl()::refreshCertificates);
    // A bridge retries all that can fail, so only a gateway that is stopping does not start it.
    changes.add(
        () ->
            gateway
                .bridges()
                .applyConfig(next.bridges())
                .otherwiseEmpty()
                .toCompletionStage()
                .toCompletableFuture()
                .join());
  }

  private static List<String> kinds(Config config) {
    return config.destinations().stream()
        .map(destination -> destination.name() + " " + destination.type().name())
        .sorted()
        .toList();
  }

  private static List<String> needingARestart(Config started, Config next) {
    Map<String, Function<Config, @Nullable Object>> parts = new LinkedHashMap<>();
    parts.put("data_dir", Config::dataDir);
    parts.put("gateway_id", Config::gatewayId);
    parts.put("admin", Config::admin);
    parts.put("listeners", Config::listeners);
    parts.put("queue", config -> List.of(config.queue(), config.whenFull()));
    parts.put(
        "a destination's when_full",
        config ->
            config.destinations().stream()
                .collect(
                    Collectors.toMap(DestinationConfig::name, DestinationConfig::dropsOldest)));
    parts.put("limits", config -> List.of(config.limits(), config.brokerLimits()));
    parts.put("token_lifetime", Config::tokenLifetime);
    parts.put("sparkplug", Config::sparkplugHost);
    parts.put("otlp", Config::otlp);
    parts.put("proto3_tables", Config::proto3Tables);
    parts.put("dead_letter_table", Config::deadLetterTable);
    parts.put(
        "the destinations' link, pace and columns",
        config ->
            config.destinations().stream()
                .collect(Collectors.toMap(DestinationConfig::name, Reloader::pace)));
    parts.values().removeIf(part -> Objects.equals(part.apply(started), part.apply(next)));
    return List.copyOf(parts.keySet());
  }

  private static List<Object> pace(DestinationConfig destination) {
    return List.of(destination.forwarding().withoutBudget(), destination.systemColumns());
  }
}

package io.headwater.app.run;

import io.headwater.app.access.TlsFiles;
import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigException;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.config.DestinationConfig;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies a changed config file to a running gateway, or none of it if the file is bad. */
final class Reloader {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  private final Gateway gateway;

  Reloader(Gateway gateway) {
    this.gateway = gateway;
  }

  /** Blocks. Returns, and logs, what became of it. */
  synchronized String reload() throws IOException {
    try {
      String outcome = apply();
      LOG.info("{}", outcome);
      return outcome;
    } catch (ConfigException | IOException e) {
      LOG.error("The old config stays: {}", e.getMessage());
      throw new IOException("the old config stays: " + e.getMessage(), e);
    }
  }

  private String apply() throws ConfigException, IOException {
    Core core = gateway.core();
    Config started = core.config();
    Config next =
        started.file() == null ? started : ConfigLoader.load(started.file(), System.getenv());
    if (!kinds(next).equals(kinds(started))) {
      throw new IOException("adding, removing or renaming a destination needs a restart");
    }
    TlsFiles.requireUsable(next);
    core.loadClients();
    for (Delivery delivery : gateway.deliveries()) {
      delivery.follow(
          started,
          next.destinations().get(next.destinationNames().indexOf(delivery.config().name())));
    }
    core.follow(next);
    gateway.gatehouse().refreshCertificates();
    Gateway.await(gateway.bridges().follow(next.bridges()));
    List<String> left = needingARestart(started, next);
    return "Reloaded the routes, clients, secrets, certificates and bridges."
        + (left.isEmpty() ? "" : " These changes need a restart: " + String.join(", ", left) + ".");
  }

  private static List<String> kinds(Config config) {
    return config.destinations().stream()
        .map(destination -> destination.name() + " " + destination.type())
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
    parts.put("limits", config -> List.of(config.limits(), config.brokerLimits()));
    parts.put("token_lifetime", Config::tokenLifetime);
    parts.put("otlp", Config::otlp);
    parts.put("dead_letter_table", Config::deadLetterTable);
    parts.put(
        "the destinations' pace and columns",
        config ->
            config.destinations().stream()
                .collect(Collectors.toMap(DestinationConfig::name, Reloader::pace)));
    parts.values().removeIf(part -> Objects.equals(part.apply(started), part.apply(next)));
    return List.copyOf(parts.keySet());
  }

  private static List<Object> pace(DestinationConfig destination) {
    return List.of(destination.forwarding(), destination.systemColumns());
  }
}

package io.headwater.app.config;

import io.headwater.core.destination.database.LocalDatabaseSettings;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Route;
import io.headwater.grpc.otlp.OtlpTables;
import io.headwater.mqtt.bridge.BridgeSettings;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.mqtt.sparkplug.SparkplugHost;
import io.headwater.storage.DestinationRef;
import io.headwater.storage.QueueSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked configuration.
 *
 * @param file null for the built-in default
 * @param defaultDestinations for messages whose route names none; none means all
 * @param allowedTables globs of the tables that may be written at all
 * @param proto3Tables globs of the tables whose protobuf streams are proto3, unless they show not
 */
public record Config(
    @Nullable Path file,
    Path dataDir,
    String gatewayId,
    AdminConfig admin,
    List<ListenerConfig> listeners,
    QueueSettings queue,
    WhenFull whenFull,
    Limits limits,
    BrokerLimits brokerLimits,
    Duration tokenLifetime,
    List<BridgeSettings> bridges,
    SparkplugHost.@Nullable Settings sparkplugHost,
    OtlpTables otlp,
    List<DestinationConfig> destinations,
    List<String> defaultDestinations,
    List<Route> routes,
    @Nullable TableName unroutedTable,
    @Nullable TableName deadLetterTable,
    @Nullable HealthConfig health,
    LogConfig log,
    List<String> allowedTables,
    List<String> proto3Tables,
    List<Path> filesWithSecrets) {

  public List<String> destinationNames() {
    return destinations.stream().map(DestinationConfig::name).toList();
  }

  /** The destinations, as the store knows them. */
  public List<DestinationRef> destinationRefs() {
    return destinations.stream()
        .map(one -> new DestinationRef(one.name(), one.type().isLocal(), one.dropsOldest()))
        .toList();
  }

  /** Null if all rows leave this machine. */
  public @Nullable LocalDatabaseSettings localDatabase() {
    for (DestinationConfig destination : destinations) {
      if (destination.settings() instanceof LocalDatabaseSettings local) {
        return local;
      }
    }
    return null;
  }

  public Path queueDir() {
    return location().queueDir();
  }

  public GatewayLocation location() {
    return new GatewayLocation(dataDir, admin);
  }
}

package io.headwater.app.config;

import io.headwater.core.ingest.Limits;
import io.headwater.core.ingest.WhenFull;
import io.headwater.core.model.Address;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.storage.QueueSettings;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A checked configuration.
 *
 * @param file null for the built-in default
 */
public record Config(
    @Nullable Path file,
    Path dataDir,
    String gatewayId,
    Address admin,
    List<ListenerConfig> listeners,
    QueueSettings queue,
    WhenFull whenFull,
    Limits limits,
    DestinationConfig destination,
    List<Route> routes,
    @Nullable TableName unroutedTable,
    @Nullable TableName deadLetterTable) {

  public Path queueDir() {
    return dataDir.resolve("queue");
  }

  public Path localDir() {
    return dataDir.resolve("local");
  }

  public Path adminTokenFile() {
    return dataDir.resolve("admin.token");
  }
}

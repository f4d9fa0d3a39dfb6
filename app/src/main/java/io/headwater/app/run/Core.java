package io.headwater.app.run;

import io.headwater.app.backlog.StoreOperator;
import io.headwater.app.config.Config;
import io.headwater.app.config.DestinationConfig;
import io.headwater.core.access.Clients;
import io.headwater.core.backlog.Backlog;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.backlog.DeadLetters;
import io.headwater.core.fit.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Reentry;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Router;
import io.headwater.core.shape.Shaper;
import io.headwater.storage.DestinationRef;
import io.headwater.storage.RocksQueue;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The open store and what works on it with no network. The gateway has one; so has the CLI when
 * none runs. Whoever opens it closes its queue.
 */
public final class Core {
  private final RocksQueue queue;
  private final Clients clients = new Clients();
  private final Ingest ingest;
  private final Shaper shaper;
  private final DeadLetters deadLetters;
  private final Map<String, DeadLetterTable> deadLetterTables = new HashMap<>();
  private final StoreOperator operator;
  private volatile Config config;

  private Core(Config config, RocksQueue queue) throws IOException {
    this.config = config;
    this.queue = queue;
    this.ingest = new Ingest(queue, router(config, queue), config.limits(), config.whenFull());
    this.shaper = Shaper.open(config.routes(), queue);
    Reentry reentry = new Reentry(ingest, clients);
    this.deadLetters = new DeadLetters(queue, reentry);
    this.operator =
        new StoreOperator(
            queue, deadLetters, new Backlog(queue, reentry, config.destinationNames()), shaper);
    TableName table = config.deadLetterTable();
    if (table != null) {
      for (String name : config.destinationNames()) {
        DeadLetterTable rows =
            new DeadLetterTable(
                table,
                name,
                queue.destinationKey(name),
                config.gatewayId(),
                queue::id,
                MachineClock.system()::now);
        deadLetterTables.put(name, rows);
        queue.extendWrites(rows::withRows);
      }
    }
  }

  public static Core open(Config config) throws IOException {
    List<DestinationRef> destinations =
        config.destinations().stream()
            .map(
                target ->
                    new DestinationRef(target.name(), target instanceof DestinationConfig.Local))
            .toList();
    RocksQueue queue = RocksQueue.open(config.queueDir(), config.queue(), destinations);
    try {
      return new Core(config, queue);
    } catch (IOException | RuntimeException e) {
      queue.close();
      throw e;
    }
  }

  public Config config() {
    return config;
  }

  public RocksQueue queue() {
    return queue;
  }

  public Ingest ingest() {
    return ingest;
  }

  public Shaper shaper() {
    return shaper;
  }

  public StoreOperator operator() {
    return operator;
  }

  DeadLetters deadLetters() {
    return deadLetters;
  }

  @Nullable DeadLetterTable deadLetterTable(String destination) {
    return deadLetterTables.get(destination);
  }

  private static Router router(Config config, RocksQueue queue) {
    return new Router(
        config.routes(),
        config.unroutedTable(),
        config.defaultDestinations(),
        queue::destinationKey);
  }
}

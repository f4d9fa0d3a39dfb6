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
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The open store and what works on it with no network. The gateway has one; so has the CLI when
 * none runs.
 */
public record Core(
    RocksQueue queue,
    Ingest ingest,
    Shaper shaper,
    DeadLetters deadLetters,
    @Nullable DeadLetterTable deadLetterTable,
    StoreOperator operator) {
  /** The caller closes the queue. */
  public static Core open(Config config) throws IOException {
    DestinationConfig target = config.destination();
    DestinationRef ref =
        new DestinationRef(target.name(), target instanceof DestinationConfig.Local);
    RocksQueue queue = RocksQueue.open(config.queueDir(), config.queue(), List.of(ref));
    try {
      Ingest ingest =
          new Ingest(
              queue,
              new Router(config.routes(), config.unroutedTable()),
              config.limits(),
              config.whenFull());
      Shaper shaper = Shaper.open(config.routes(), queue);
      Reentry reentry = new Reentry(ingest, new Clients());
      DeadLetters letters = new DeadLetters(queue, reentry);
      Backlog backlog = new Backlog(queue, reentry, target.name());
      TableName name = config.deadLetterTable();
      DeadLetterTable table =
          name == null
              ? null
              : new DeadLetterTable(
                  name, config.gatewayId(), queue::id, MachineClock.system()::now);
      if (table != null) {
        queue.extendWrites(table::withRows);
      }
      return new Core(
          queue,
          ingest,
          shaper,
          letters,
          table,
          new StoreOperator(queue, letters, backlog, shaper));
    } catch (IOException | RuntimeException e) {
      queue.close();
      throw e;
    }
  }
}

package io.headwater.app.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.config.Config;
import io.headwater.core.backlog.DeadLetterRetrier;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.derive.DerivedTable;
import io.headwater.core.derive.DerivedTables;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.storage.RocksQueue;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A gateway's derived tables, on their thread, with the retrying of their dead letters. */
final class RunningDerivedTables {
  private static final Duration PERIOD = Duration.ofMillis(200);

  private final OpenStore store;
  private final MaintenanceScheduler maintenance;
  private final RowMaker rowMaker;
  private final DerivedTables tables;

  /** Only the thread that retries dead letters uses it. */
  private final Map<String, DeadLetterRetrier> retriers = new HashMap<>();

  private boolean isScheduled;

  /** Starts nothing. Blocks. */
  RunningDerivedTables(OpenStore store, ClockHistory clock, MaintenanceScheduler maintenance)
      throws IOException {
    RocksQueue queue = store.queue();
    Config config = store.config();
    this.store = store;
    this.maintenance = maintenance;
    GatewayIdentity identity = new GatewayIdentity(config.gatewayId(), queue::id, Set.of());
    this.rowMaker = new RowMaker(store.shaper(), clock, identity, null);
    this.tables = new DerivedTables(config.derivedTables(), store.deriveContext(rowMaker));
  }

  DerivedTables tables() {
    return tables;
  }

  /** Starts the thread, once there is work for it. */
  synchronized void startIfUsed() {
    if (!isScheduled && !tables.isUnused()) {
      isScheduled = true;
      maintenance.scheduleDeriving(PERIOD, this::derive, this::retryDeadLetters);
    }
  }

  /** Prepares a config's derived tables, which apply together with its routes. Blocks. */
  PreparedChange prepare(Config next, PreparedChange routes) throws IOException {
    // A fleet file must roll back with nobody on site to clear a backlog or purge dead letters.
    tables.requireNothingStranded(next.derivedTables(), next.fleet() != null);
    return () -> {
      tables.applyConfig(next.derivedTables(), routes::apply);
      startIfUsed();
    };
  }

  private void derive() {
    boolean isBehind = true;
    while (isBehind) {
      isBehind = tables.runOnce();
    }
  }

  private void retryDeadLetters() throws IOException, Refusal {
    List<DerivedTable> present = store.rules().config().derivedTables();
    retriers.keySet().retainAll(present.stream().map(DerivedTable::name).toList());
    for (DerivedTable table : present) {
      if (!store.queue().derivedSources().containsKey(table.table())) {
        continue;
      }
      DeadLetterRetrier retrier = retriers.get(table.name());
      if (retrier == null) {
        retrier =
            new DeadLetterRetrier(
                table.name(), store.queue(), store.deadLetters(), rowMaker, new Conditions(store));
        retriers.put(table.name(), retrier);
      }
      retrier.runOnce(store.clock().nanos());
    }
  }

  /** A derived table takes any columns, so only the config decides what it can read. */
  private record Conditions(OpenStore store) implements DeadLetterRetrier.FitConditions {
    @Override
    public String routesFingerprint() {
      String rules = store.rules().fingerprint() + store.rules().config().derivedTables();
      return UUID.nameUUIDFromBytes(rules.getBytes(UTF_8)).toString();
    }

    @Override
    public @Nullable TableSchema schema(TableName table) {
      return null;
    }

    @Override
    public long formatRevision() {
      return store.ingest().formatRevision();
    }
  }
}

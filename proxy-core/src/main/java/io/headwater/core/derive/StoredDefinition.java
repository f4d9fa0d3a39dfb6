package io.headwater.core.derive;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The part of a derived table's definition that gives its stored state a meaning. With it, open
 * windows become rows even after the table was changed or removed.
 *
 * @param every zero for a deadband
 */
record StoredDefinition(
    TableName from, List<String> by, Duration every, List<String> destinations) {
  private static final Logger LOG = LoggerFactory.getLogger(StoredDefinition.class);
  private static final String NAMESPACE = "derived";

  static StoredDefinition of(DerivedTable table) {
    Duration every =
        table.rule() instanceof DerivedTable.Windows windows ? windows.every() : Duration.ZERO;
    return new StoredDefinition(table.from(), table.by(), every, table.destinations());
  }

  /** Reads the definitions of all tables that may have state. Blocks. */
  static Map<TableName, StoredDefinition> readAll(RecordQueue queue) throws IOException {
    Map<TableName, StoredDefinition> all = new TreeMap<>();
    SideState.readEach(
        NAMESPACE,
        queue.state(NAMESPACE),
        (table, value) -> all.put(new TableName(table), decode(new ByteReader(value))));
    return all;
  }

  /** Stores this for a table, after it has ended any state that has another meaning. Blocks. */
  void install(TableName table, DeriveContext context) throws IOException, Refusal {
    StoredDefinition old = readAll(context.queue()).get(table);
    if (equals(old)) {
      return;
    }
    if (old == null) {
      // Only damage leaves state with no definition, and then the state cannot be read.
      new StoredDefinition(from, by, Duration.ZERO, destinations).endState(table, context);
    } else if (!from.equals(old.from) || !by.equals(old.by) || !every.equals(old.every)) {
      old.endState(table, context);
    }
    store(table, encode(), context);
  }

  /** Makes rows of a removed table's open windows, and leaves nothing of it stored. Blocks. */
  void uninstall(TableName table, DeriveContext context) throws IOException, Refusal {
    endState(table, context);
    store(table, null, context);
  }

  /**
   * Commits a write that changes nothing. A write that failed may have reached the disk, and reads
   * show reliably whether it did only after a later commit.
   */
  static void settleDoubt(RecordQueue queue) throws Refusal {
    queue.writeAndWait(List.of(new Change.SetState(NAMESPACE, "probe", null)));
  }

  private void endState(TableName table, DeriveContext context) throws IOException, Refusal {
    SeriesState state = new SeriesState(table, context.queue());
    if (state.size() == 0) {
      return;
    }
    DerivedRows rows = new DerivedRows(table, from, remainingDestinations(table, context), context);
    DerivedTable.Windows rule = new DerivedTable.Windows(every, Duration.ZERO);
    Runnable end =
        every.isZero()
            ? () -> state.remove(state.idlest())
            : new WindowAggregator(by, rule, state, rows, context.clock())::evict;
    LOG.info("A derived table's old state is ended: table={} series={}", table, state.size());
    while (state.size() > 0) {
      end.run();
      if (state.size() == 0 || rows.bytes() + state.unsavedBytes() >= Deriver.COMMIT_BYTES) {
        List<Change> changes = new ArrayList<>();
        rows.drainTo(changes);
        state.drainTo(changes);
        context.queue().writeAndWait(changes);
      }
    }
  }

  /** The destinations that are left. If none is, all take the rows, so that they are not lost. */
  private List<String> remainingDestinations(TableName table, DeriveContext context) {
    boolean isRead = context.cursors().sources().containsValue(table);
    return destinations.stream()
        .filter(
            name ->
                name.equals(Routing.NO_DESTINATION)
                    ? isRead
                    : context.destinations().contains(name))
        .toList();
  }

  private static void store(TableName table, byte @Nullable [] value, DeriveContext context)
      throws Refusal {
    context.queue().writeAndWait(List.of(new Change.SetState(NAMESPACE, table.name(), value)));
  }

  private byte[] encode() {
    ByteWriter out = new ByteWriter(64).text(from.name());
    return out.list(by, out::text).varint(every.toMillis()).list(destinations, out::text).toArray();
  }

  private static StoredDefinition decode(ByteReader in) {
    return new StoredDefinition(
        new TableName(in.text()),
        in.list(in::text),
        Duration.ofMillis(in.varint()),
        in.list(in::text));
  }
}

package io.headwater.core.derive;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Priority;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A derived table's definition, which gives its stored state a meaning. With it, open windows and a
 * backlog become rows even after the table was changed or removed.
 */
record StoredDefinition(DerivedTable defined) {
  private static final Logger LOG = LoggerFactory.getLogger(StoredDefinition.class);
  private static final String NAMESPACE = "derived";
  private static final int WINDOWS = 0;
  private static final int DEADBAND = 1;
  private static final int RETIRED = 2;

  static StoredDefinition of(DerivedTable table) {
    return new StoredDefinition(table);
  }

  /** Reads the definitions of all tables that may have state. Blocks. */
  static Map<TableName, StoredDefinition> readAll(RecordQueue queue) throws IOException {
    Map<TableName, StoredDefinition> all = new TreeMap<>();
    SideState.readEach(
        NAMESPACE,
        queue.state(NAMESPACE),
        (table, value) ->
            all.put(new TableName(table), decode(new TableName(table), new ByteReader(value))));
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
      of(DerivedTable.retired(table, defined.from())).endState(table, context);
    } else if (!meaning().equals(old.meaning())) {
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

  /** The table as it was last defined, with the destinations that are left. */
  DerivedTable revived(DeriveContext context) {
    return new DerivedTable(
        defined.table(),
        defined.from(),
        defined.by(),
        defined.ignored(),
        defined.rule(),
        remainingDestinations(defined.table(), context),
        defined.priority());
  }

  /** What the state depends on. */
  private List<Object> meaning() {
    return List.of(defined.from(), defined.by(), every(), defined.isRetired());
  }

  /** Zero unless it has windows. */
  private Duration every() {
    return defined.rule() instanceof DerivedTable.Windows windows ? windows.every() : Duration.ZERO;
  }

  private void endState(TableName table, DeriveContext context) throws IOException, Refusal {
    SeriesState state = SeriesState.load(table, context.queue());
    if (state.size() == 0) {
      return;
    }
    DerivedRows rows =
        new DerivedRows(table, defined.from(), remainingDestinations(table, context), context);
    DerivedTable.Windows rule = new DerivedTable.Windows(every(), Duration.ZERO);
    Runnable end =
        every().isZero()
            ? () -> state.remove(state.idlest())
            : new WindowAggregator(defined.by(), rule, state, rows, context.clock())::evict;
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
    return defined.destinations().stream()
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
    ByteWriter out = new ByteWriter(64).text(defined.from().name());
    out.list(defined.by(), out::text).list(defined.ignored(), out::text);
    if (defined.rule() instanceof DerivedTable.Windows rule) {
      out.varint(WINDOWS).varint(rule.every().toMillis());
      out.varint(rule.grace().toMillis()).varint(rule.rowSpan().toMillis());
    } else if (defined.rule() instanceof DerivedTable.Deadband rule) {
      out.varint(DEADBAND).varint(rule.bands().size());
      rule.bands()
          .forEach(
              (name, band) ->
                  out.text(name).text(band.width().toString()).varint(band.isPercent() ? 1 : 0));
      out.varint(rule.atLeastEvery() == null ? 0 : rule.atLeastEvery().toMillis());
    } else {
      out.varint(RETIRED);
    }
    return out.list(defined.destinations(), out::text).text(defined.priority().name()).toArray();
  }

  private static StoredDefinition decode(TableName table, ByteReader in) {
    return of(
        new DerivedTable(
            table,
            new TableName(in.text()),
            in.list(in::text),
            in.list(in::text),
            rule(in),
            in.list(in::text),
            Priority.valueOf(in.text())));
  }

  private static DerivedTable.Rule rule(ByteReader in) {
    long kind = in.varint();
    if (kind == WINDOWS) {
      return new DerivedTable.Windows(millis(in), millis(in), millis(in));
    }
    if (kind != DEADBAND) {
      return new DerivedTable.Retired();
    }
    SortedMap<String, DerivedTable.Band> bands = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (long left = in.varint(); left > 0; left--) {
      bands.put(in.text(), new DerivedTable.Band(new BigDecimal(in.text()), in.varint() == 1));
    }
    Duration atLeastEvery = millis(in);
    return new DerivedTable.Deadband(
        Collections.unmodifiableSortedMap(bands), atLeastEvery.isZero() ? null : atLeastEvery);
  }

  private static Duration millis(ByteReader in) {
    return Duration.ofMillis(in.varint());
  }
}

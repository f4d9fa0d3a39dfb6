package io.headwater.core.derive;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.model.Priority;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * One derived table at work: its cursor, state and rows in memory, and the commits that save them.
 */
final class Deriver {
  /** About the most memory that waits for one commit. */
  static final long COMMIT_BYTES = Sizes.MB;

  /** The source's records are durable, so a commit with no row is only there to free them. */
  private static final long SAVE_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Rows share a commit for this long, unless their priority is high. */
  private static final long ROW_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** What a step may do beside keeping the state within its bound. */
  enum Mode {
    PAUSED,
    /** It reads, but closes no window, since the table that feeds it is behind. */
    READING,
    RUNNING,
    /** It closes every window, since no more rows will come. */
    DRAINING
  }

  /** How a step ended. */
  enum Outcome {
    /** It has read every record, and saved every row that is due. */
    CURRENT,
    /** Another step should follow at once. */
    BEHIND,
    PAUSED,
    /** The next record must become a dead letter, and there is no room for one. */
    NO_ROOM_FOR_DEAD_LETTER
  }

  private final DerivedTable table;
  private final DeriveContext context;

  private final SourceCursor cursor;
  private final SeriesState state;
  private final DerivedRows rows;
  private final Derivation derivation;
  private final DerivedTableMonitor monitor;
  private long commitBytes = COMMIT_BYTES;
  private boolean hasSaved;
  private long savedNanos;
  private long unsavedSinceNanos;

  /** Loads the table's stored state. Blocks. */
  Deriver(DerivedTable table, DeriveContext context, DerivedTableMonitor monitor)
      throws IOException, Refusal {
    StoredDefinition.of(table).install(table.table(), context);
    this.table = table;
    this.context = context;
    this.monitor = monitor;
    this.cursor = new SourceCursor(table, context.queue());
    this.state = SeriesState.load(table.table(), context.queue());
    this.rows = new DerivedRows(table.table(), table.from(), table.destinations(), context);
    this.derivation = derivationOf(table, state, rows, context.clock());
    this.savedNanos = context.clock().nanos() - ROW_PERIOD_NANOS;
    monitor.measured(state.size(), state.bytes());
  }

  static Derivation derivationOf(
      DerivedTable table, SeriesState state, Derivation.Output out, MachineClock clock) {
    if (table.rule() instanceof DerivedTable.Windows windows) {
      return new WindowAggregator(table.by(), windows, state, out, clock);
    }
    return table.rule() instanceof DerivedTable.Deadband deadband
        ? new DeadbandFilter(deadband, state, out)
        : new NoRows();
  }

  /**
   * Reads one page of the source, and closes windows if that was the last. Blocks. If it throws,
   * this deriver must be dropped.
   */
  Outcome step(Mode mode, long allowedBytes, long mostForACommit) throws IOException, Refusal {
    commitBytes = mostForACommit;
    // Take the time first: a window that is due by then has had every record that came by then.
    long nowNanos = context.clock().nanos();
    shrinkTo(allowedBytes);
    Outcome outcome = mode == Mode.PAUSED ? Outcome.PAUSED : readPage(allowedBytes);
    // Windows stay open through a backlog, since their other rows may still be in it.
    if (outcome == Outcome.CURRENT && mode != Mode.READING) {
      closeWindows(mode, nowNanos);
    }
    if (mode == Mode.DRAINING || mode == Mode.PAUSED || isSaveDue(context.clock().nanos())) {
      save();
    }
    int series = rows.isEmpty() ? state.size() : Math.max(monitor.series(), state.size());
    monitor.measured(series, state.bytes());
    return outcome;
  }

  /** Commits the new rows, the changed state and the cursor, all or none. Blocks. */
  void save() throws Refusal {
    List<Change> changes = new ArrayList<>();
    rows.drainTo(changes);
    state.drainTo(changes);
    cursor.drainTo(changes);
    if (!changes.isEmpty()) {
      // Shown before the cursor moves, so that nobody sees an empty queue and no open window.
      monitor.measured(Math.max(monitor.series(), state.size()), state.bytes());
      context.queue().writeAndWait(changes);
      savedNanos = context.clock().nanos();
      hasSaved = true;
      monitor.measured(state.size(), state.bytes());
    }
  }

  /** Whether it has committed since it was loaded, or has nothing to commit. */
  boolean hasRecovered() {
    return hasSaved || (!cursor.hasUnsaved() && rows.isEmpty());
  }

  private Outcome readPage(long allowedBytes) throws IOException, Refusal {
    TableProgress progress = cursor.progress();
    if (cursor.hasUnsaved() && cursor.mustSkip(progress)) {
      save();
      progress = cursor.progress();
    }
    List<QueuedRecord> page = cursor.read(progress);
    if (!page.isEmpty()) {
      context.rowMaker().clock().check();
    }
    for (QueuedRecord record : page) {
      if (!cursor.hasUnsaved()) {
        unsavedSinceNanos = context.clock().nanos();
      }
      if (!take(record)) {
        return Outcome.NO_ROOM_FOR_DEAD_LETTER;
      }
      saveIfFull();
      shrinkTo(allowedBytes);
    }
    return cursor.hasRead(progress) ? Outcome.CURRENT : Outcome.BEHIND;
  }

  /** Returns false if the record has to wait. */
  private boolean take(QueuedRecord record) {
    if (!cursor.waitsFor(record)) {
      cursor.pass(false);
      return true;
    }
    try {
      if (table.isRetired()) {
        requireAnotherReader(record);
      } else {
        RowMaker maker = context.rowMaker();
        derivation.add(SourceRow.of(record, maker.shape(record), table, maker));
      }
      cursor.pass(true);
    } catch (UnfitException unfit) {
      if (!context.queue().hasRoomForRejections()) {
        return false;
      }
      cursor.reject(record, unfit.reason());
    }
    return true;
  }

  /** A retired table may pass a record over only if it is not the one that the record is for. */
  private void requireAnotherReader(QueuedRecord record) throws UnfitException {
    List<String> keys = record.envelope().routing().destinations();
    if (keys.contains(context.queue().destinationKey(table.name()))
        || (keys.contains(Routing.NO_DESTINATION)
            && Collections.frequency(context.cursors().sources().values(), table.from()) == 1)) {
      throw new UnfitException(
          "the derived table " + table.table() + " was removed; add it again, or purge this");
    }
  }

  private void shrinkTo(long allowedBytes) throws Refusal {
    while (state.bytes() > allowedBytes) {
      derivation.evict();
      monitor.overflowed();
      saveIfFull();
    }
  }

  private void closeWindows(Mode mode, long nowNanos) throws Refusal {
    boolean closesAll = mode == Mode.DRAINING && table.rule() instanceof DerivedTable.Windows;
    while (closesAll && state.size() > 0) {
      derivation.evict();
      saveIfFull();
    }
    while (derivation.closeOne(nowNanos)) {
      saveIfFull();
    }
  }

  private void saveIfFull() throws Refusal {
    if (rows.bytes() + state.unsavedBytes() + cursor.unsavedBytes() >= commitBytes) {
      save();
    }
  }

  private boolean isSaveDue(long nowNanos) {
    if (!rows.isEmpty()) {
      return table.priority() == Priority.HIGH || nowNanos - savedNanos >= ROW_PERIOD_NANOS;
    }
    return cursor.hasUnsaved() && nowNanos - unsavedSinceNanos >= SAVE_PERIOD_NANOS;
  }

  /** For a retired table, which has no state. */
  private static final class NoRows implements Derivation {
    @Override
    public void add(SourceRow row) {}

    @Override
    public void evict() {}
  }
}

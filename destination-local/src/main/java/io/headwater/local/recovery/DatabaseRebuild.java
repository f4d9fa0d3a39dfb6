package io.headwater.local.recovery;

import io.headwater.core.disk.DurableFiles;
import io.headwater.core.text.Sizes;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.Directories;
import io.headwater.local.sql.DuckDbErrors;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.table.CatalogTable;
import io.headwater.local.table.ProgressTable;
import io.headwater.local.table.RowGroupLayout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;

/**
 * Copies every readable row of the closed database, in order, into a new file that then takes its
 * place. A power cut leaves the old file whole until the new one is complete and renamed to {@code
 * ready}; from then on {@link #finish} completes the swap.
 */
public final class DatabaseRebuild {
  private static final String DRAFT = "rebuild.duckdb";
  private static final String READY = "rebuild.ready";

  /** DuckDB reads this many values of a column at a time, so it loses them together. */
  private static final int VECTOR_ROWS = 2048;

  private static final int MAX_STEP_VALUES = Sizes.MB;

  private final DatabaseFile database;
  private final Path draft;
  private final long stepBytes;
  private final Map<String, Long> lost = new TreeMap<>();
  private boolean lostUnknown;

  /** Each step makes a row group of about {@code stepBytes}. */
  public DatabaseRebuild(DatabaseFile database, long stepBytes) {
    this.database = database;
    this.draft = database.directory().resolve(DRAFT);
    this.stepBytes = stepBytes;
  }

  /** Completes or undoes a rebuild that was under way. */
  static void finish(DatabaseFile database) throws IOException {
    Path ready = database.directory().resolve(READY);
    if (Files.exists(ready)) {
      // Delete the old logs first: DuckDB must never replay them into the new file.
      database.deleteLogs();
      DurableFiles.rename(ready, database.file());
    }
    for (Path file : Directories.startingWith(database.directory(), DRAFT)) {
      Files.delete(file);
    }
  }

  /** Copies all rows. It fails if one is unreadable, so that a salvage reports the loss. */
  public void copyWhole() throws IOException, SQLException {
    copyReadable();
    if (lostUnknown || !lost.isEmpty()) {
      finish(database);
      throw new SQLException("Corrupt database file: some rows cannot be read");
    }
  }

  void copyReadable() throws IOException, SQLException {
    finish(database);
    try (DuckDbSession session = database.scratch()) {
      session.attach(database.file(), "old (READ_ONLY)");
      session.attach(draft, "draft " + DatabaseFile.NEW_FILE_OPTIONS);
      session.execute("USE old");
      session.execute("COPY FROM DATABASE old TO draft (SCHEMA)");
      session.setCheckpoints(0, 0);
      for (CatalogTable table : CatalogTable.all(session)) {
        copyTable(session, table);
      }
      forgetLostRows(session);
      session.execute("CHECKPOINT draft");
    } catch (SQLException | RuntimeException e) {
      finish(database);
      throw e;
    }
  }

  public void swap() throws IOException {
    DurableFiles.rename(draft, draft.resolveSibling(READY));
    finish(database);
  }

  /** The rows that could not be read, by table. */
  Map<String, Long> lost() {
    return lost;
  }

  /** Whether some table could not even be counted. */
  boolean lostUnknown() {
    return lostUnknown;
  }

  private void copyTable(DuckDbSession session, CatalogTable table) throws SQLException {
    try {
      long rows = table.count(session);
      long end = table.endRowId(session);
      long maxStep = Math.min(DatabaseFile.ROW_GROUP_ROWS, MAX_STEP_VALUES / table.columns());
      long step = Math.max(1, Math.min(stepBytes / rowBytes(session, table), maxStep));
      long first = session.number("SELECT min(rowid) FROM " + table.numbered());
      for (long from = first; from < end; from += step) {
        copyRange(session, table, from, Math.min(end, from + step));
      }
      long missing = rows - session.number("SELECT count(*) FROM draft." + table.sql());
      if (missing > 0 && !ProgressTable.is(table)) {
        lost.put(table.key(), missing);
      }
    } catch (SQLException e) {
      requireDamage(e);
      lostUnknown |= !ProgressTable.is(table);
    }
  }

  /** Clears the progress of tables that lost rows, so that the queue can deliver those again. */
  private void forgetLostRows(DuckDbSession session) throws SQLException {
    session.execute("USE draft");
    if (lostUnknown) {
      ProgressTable.forgetAll(session);
    }
    for (String table : lost.keySet()) {
      ProgressTable.forget(session, table);
    }
  }

  private static long rowBytes(DuckDbSession session, CatalogTable table) throws SQLException {
    try {
      return Math.max(1, RowGroupLayout.read(session, table).meanRowBytes());
    } catch (SQLException e) {
      requireDamage(e);
      return Sizes.KB;
    }
  }

  /** Copies a range's readable rows, halving it if it has damage or needs too much memory. */
  private void copyRange(DuckDbSession session, CatalogTable table, long from, long end)
      throws SQLException {
    database.requireRunning();
    try {
      session.execute("INSERT INTO draft." + table.sql() + " " + rows(table, from, end));
      return;
    } catch (SQLException e) {
      if (!DuckDbErrors.isOutOfMemory(e) || end - from == 1) {
        requireDamage(e);
        if (end - from == 1
            || (end - from <= VECTOR_ROWS
                && !isReadable(session, table, from)
                && !isReadable(session, table, end - 1))) {
          return;
        }
      }
    }
    long middle = (from + end) / 2;
    copyRange(session, table, from, middle);
    copyRange(session, table, middle, end);
  }

  private static boolean isReadable(DuckDbSession session, CatalogTable table, long row)
      throws SQLException {
    try {
      session.number("SELECT max(hash(*COLUMNS(*))) % 2 FROM (" + rows(table, row, row + 1) + ")");
      return true;
    } catch (SQLException e) {
      requireDamage(e);
      return false;
    }
  }

  private static String rows(CatalogTable table, long from, long end) {
    return "SELECT * FROM old.%s WHERE rowid >= %s AND rowid < %s"
        .formatted(table.numbered(), from, end);
  }

  /** Rethrows a failure that is not damage. Such a failure may pass, and must cost no row. */
  private static void requireDamage(SQLException failure) throws SQLException {
    if (!DuckDbErrors.isDamage(failure) || String.valueOf(failure.getMessage()).contains("FATAL")) {
      throw failure;
    }
  }
}

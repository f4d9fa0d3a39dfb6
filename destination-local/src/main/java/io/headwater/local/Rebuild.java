package io.headwater.local;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;

/**
 * Copies every readable row of the closed database, in order, into a new file that then takes its
 * place. A power cut leaves the old file whole until the new one is complete and renamed to {@code
 * ready}; from then on {@link #finish} completes the swap.
 */
final class Rebuild {
  private static final String DRAFT = "rebuild.duckdb";
  private static final String READY = "rebuild.ready";

  /** DuckDB reads this many values of a column at a time, so it loses them together. */
  private static final int VECTOR_ROWS = 2048;

  private static final int MAX_STEP_VALUES = Sizes.MB;

  private final Database database;
  private final Path draft;
  private final long stepBytes;
  private final Map<String, Long> lost = new TreeMap<>();
  private boolean lostUnknown;

  /** Each step makes a row group of about {@code stepBytes}. */
  Rebuild(Database database, long stepBytes) {
    this.database = database;
    this.draft = database.file().resolveSibling(DRAFT);
    this.stepBytes = stepBytes;
  }

  /** Completes or undoes one that was under way. */
  static void finish(Database database) throws IOException {
    Path ready = database.file().resolveSibling(READY);
    if (Files.exists(ready)) {
      // The old log must never meet the new file.
      database.deleteLogs();
      SmallFiles.rename(ready, database.file());
    }
    for (Path file : SmallFiles.list(ready.resolveSibling(""))) {
      if (String.valueOf(file.getFileName()).startsWith(DRAFT)) {
        Files.delete(file);
      }
    }
  }

  /** Fails if a row cannot be read, so that the loss is a salvage's to report. */
  void copyWhole() throws IOException, SQLException {
    copyReadable();
    if (lostUnknown || !lost.isEmpty()) {
      finish(database);
      throw new SQLException("Corrupt database file: some rows cannot be read");
    }
  }

  void copyReadable() throws IOException, SQLException {
    finish(database);
    try (Connection connection = database.scratch()) {
      Sql.execute(
          connection, "ATTACH " + Sql.literal(database.file().toString()) + " AS old (READ_ONLY)");
      Sql.execute(
          connection,
          "ATTACH " + Sql.literal(draft.toString()) + " AS draft " + Database.NEW_FILE_OPTIONS);
      Sql.execute(connection, "USE old");
      Sql.execute(connection, "COPY FROM DATABASE old TO draft (SCHEMA)");
      Database.setCheckpoints(connection, 0, 0);
      for (CatalogTable table : CatalogTable.all(connection)) {
        copyTable(connection, table);
      }
      forgetLostRows(connection);
      Sql.execute(connection, "CHECKPOINT draft");
    } catch (SQLException | RuntimeException e) {
      finish(database);
      throw e;
    }
  }

  void swap() throws IOException {
    SmallFiles.rename(draft, draft.resolveSibling(READY));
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

  private void copyTable(Connection connection, CatalogTable table) throws SQLException {
    try {
      long rows = table.count(connection);
      long end = table.endRowId(connection);
      long step =
          Math.max(1, Math.min(stepBytes / rowBytes(connection, table), maxStepRows(table)));
      for (long from = Sql.number(connection, "SELECT min(rowid) FROM " + table.numbered());
          from < end;
          from += step) {
        copyRange(connection, table, from, Math.min(end, from + step));
      }
      long missing = rows - Sql.number(connection, "SELECT count(*) FROM draft." + table.sql());
      if (missing > 0 && !ProgressTable.is(table)) {
        lost.put(table.key(), missing);
      }
    } catch (SQLException e) {
      requireDamage(e);
      lostUnknown |= !ProgressTable.is(table);
    }
  }

  /** The queue may still have some of them, and must be able to deliver them again. */
  private void forgetLostRows(Connection connection) throws SQLException {
    Sql.execute(connection, "USE draft");
    if (lostUnknown) {
      ProgressTable.forgetAll(connection);
    }
    for (String table : lost.keySet()) {
      ProgressTable.forget(connection, table);
    }
  }

  private static long maxStepRows(CatalogTable table) {
    return Math.min(Database.ROW_GROUP_ROWS, MAX_STEP_VALUES / table.columns());
  }

  private static long rowBytes(Connection connection, CatalogTable table) throws SQLException {
    try {
      return Math.max(1, Layout.read(connection, table).meanRowBytes());
    } catch (SQLException e) {
      requireDamage(e);
      return Sizes.KB;
    }
  }

  private void copyRange(Connection connection, CatalogTable table, long from, long end)
      throws SQLException {
    database.requireRunning();
    try {
      Sql.execute(connection, "INSERT INTO draft." + table.sql() + " " + rows(table, from, end));
      return;
    } catch (SQLException e) {
      if (!Errors.isOutOfMemory(e) || end - from == 1) {
        requireDamage(e);
        if (end - from == 1
            || (end - from <= VECTOR_ROWS
                && !isReadable(connection, table, from)
                && !isReadable(connection, table, end - 1))) {
          return;
        }
      }
    }
    long middle = (from + end) / 2;
    copyRange(connection, table, from, middle);
    copyRange(connection, table, middle, end);
  }

  private static boolean isReadable(Connection connection, CatalogTable table, long row)
      throws SQLException {
    try {
      Sql.number(
          connection, "SELECT max(hash(*COLUMNS(*))) % 2 FROM (" + rows(table, row, row + 1) + ")");
      return true;
    } catch (SQLException e) {
      requireDamage(e);
      return false;
    }
  }

  private static String rows(CatalogTable table, long from, long end) {
    return "SELECT * FROM old."
        + table.numbered()
        + " WHERE rowid >= "
        + from
        + " AND rowid < "
        + end;
  }

  /** Any other failure may pass, and must cost no row. */
  private static void requireDamage(SQLException failure) throws SQLException {
    if (!Errors.isDamage(failure) || String.valueOf(failure.getMessage()).contains("FATAL")) {
      throw failure;
    }
  }
}

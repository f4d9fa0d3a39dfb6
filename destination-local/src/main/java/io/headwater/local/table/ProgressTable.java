package io.headwater.local.table;

import io.headwater.core.destination.Row;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.text.Sizes;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.sql.SqlText;
import io.headwater.local.table.RecordRuns.Encoded;
import io.headwater.local.table.RecordRuns.Run;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The table that says which records are stored, so that none is stored again when the queue's
 * cursor was lost. Each batch adds a row in its own transaction. The table may forget a record, at
 * the price of a repeat, but must never name one whose row is lost.
 *
 * <p>It goes by a table's name as sent, since names that differ in case are numbered apart. The
 * writer's thread owns it, and throws it away when a statement fails.
 */
public final class ProgressTable {
  static final String SCHEMA = "hw_internal";

  /** No sender's table can have this name. */
  public static final String NAME = "hw$progress";

  private static final String SQL = SCHEMA + "." + SqlText.identifier(NAME);

  /** The bound on unsettled records' runs: over a million records, even with a run for each. */
  private static final long MAX_UNSETTLED_BYTES = 4L * Sizes.MB;

  private static final int MIN_BATCHES_TO_PRUNE = 16;

  private final DuckDbSession session;

  /** Each table's highest stored sequence. It is read lazily, since damage makes the read fail. */
  private @Nullable Map<String, Long> highest;

  private int batchesSincePruning = MIN_BATCHES_TO_PRUNE;
  private boolean exists;

  public ProgressTable(DuckDbSession session) throws SQLException {
    this.session = session;
    this.exists = existsIn(session);
  }

  public static boolean is(CatalogTable table) {
    return table.schema().equals(SCHEMA) && table.name().equals(NAME);
  }

  /** Forgets every table's records, in the session's current database. */
  public static void forgetAll(DuckDbSession session) throws SQLException {
    forgetWhere(session, "true");
  }

  /** Forgets the records of the table with this name in lower case. */
  public static void forget(DuckDbSession session, String table) throws SQLException {
    forgetWhere(session, "lower(table_name) = " + SqlText.literal(table));
  }

  /** Creates the progress table if it is missing, and returns whether it did. */
  public boolean createIfMissing() throws SQLException {
    if (exists) {
      return false;
    }
    String columns =
        " (table_name VARCHAR, first_sequence BIGINT, last_sequence BIGINT, runs BLOB)";
    session.inTransaction(
        () -> {
          session.execute("CREATE SCHEMA IF NOT EXISTS " + SCHEMA);
          session.execute("CREATE TABLE " + SQL + columns);
        });
    exists = true;
    return true;
  }

  /** The indexes of the rows that are stored already. The rows are in the queue's order. */
  public BitSet findStored(TableName table, List<Row> rows) throws SQLException {
    BitSet stored = new BitSet();
    if (!exists || rows.isEmpty() || rows.get(0).sequence() > highestOf(table)) {
      return stored;
    }
    long[] sequences = rows.stream().mapToLong(Row::sequence).toArray();
    session.forEachRow(
        "SELECT runs FROM %s WHERE table_name = %s AND last_sequence >= %s AND first_sequence <= %s"
            .formatted(
                SQL, SqlText.literal(table.name()), sequences[0], sequences[sequences.length - 1]),
        found -> {
          for (Run run : RecordRuns.decode(found.getBytes(1))) {
            int place = Arrays.binarySearch(sequences, run.first());
            for (int index = place < 0 ? -place - 1 : place;
                index < sequences.length && sequences[index] <= run.last();
                index++) {
              if (run.has(sequences[index], rows.get(index).id())) {
                stored.set(index);
              }
            }
          }
        });
    return stored;
  }

  /** Records that the rows are stored. Call it within the transaction that stores the rows. */
  public void add(TableName table, List<Row> rows) throws SQLException {
    RecordRuns runs = new RecordRuns(table.name());
    for (Row row : rows) {
      RecordId id = row.id();
      if (id != null) {
        runs.add(new Run(row.sequence(), id, 1));
      }
    }
    if (!runs.isEmpty()) {
      append(List.of(runs.encode()));
      batchesSincePruning++;
    }
  }

  /**
   * Keeps the records that the queue may send again, and the newest of the others, for a queue that
   * is restored from a copy. Call it within a transaction, and only while DuckDB's log is empty:
   * the deletion then names no row that damage to the log could take away.
   */
  public void pruneIfDue(Function<TableName, TableProgress> queue, long maxSettledBytes)
      throws SQLException {
    if (batchesSincePruning < MIN_BATCHES_TO_PRUNE) {
      return;
    }
    NewestRuns unsettled = new NewestRuns(MAX_UNSETTLED_BYTES);
    NewestRuns settled = new NewestRuns(maxSettledBytes);
    Map<String, TableProgress> byTable = new HashMap<>();
    session.forEachRow(
        "SELECT table_name, runs FROM " + SQL,
        found -> {
          String table = found.getString(1);
          TableProgress progress =
              byTable.computeIfAbsent(table, name -> queue.apply(new TableName(name)));
          for (Run run : RecordRuns.decode(found.getBytes(2))) {
            long waiting = progress.settled().nextMissing(run.first());
            boolean mayComeAgain = waiting <= Math.min(run.last(), progress.lastSequence());
            (mayComeAgain ? unsettled : settled).add(table, run);
          }
        });
    List<Encoded> kept = new ArrayList<>(settled.finish());
    kept.addAll(unsettled.finish());
    // Delete every row and append the kept ones, since DuckDB frees only whole row groups.
    session.execute("DELETE FROM " + SQL);
    highest = new HashMap<>();
    append(kept);
    batchesSincePruning = 0;
  }

  private void append(List<Encoded> rows) throws SQLException {
    session.append(
        SCHEMA,
        NAME,
        appender -> {
          for (Encoded row : rows) {
            appender.beginRow().append(row.table()).append(row.first()).append(row.last());
            appender.append(row.runs()).endRow();
            if (highest != null) {
              highest.merge(row.table(), row.last(), Math::max);
            }
          }
        });
  }

  private long highestOf(TableName table) throws SQLException {
    if (highest == null) {
      Map<String, Long> read = new HashMap<>();
      session.forEachRow(
          "SELECT table_name, max(last_sequence) FROM " + SQL + " GROUP BY ALL",
          found -> read.put(found.getString(1), found.getLong(2)));
      highest = read;
    }
    return highest.getOrDefault(table.name(), 0L);
  }

  private static void forgetWhere(DuckDbSession session, String condition) throws SQLException {
    if (existsIn(session)) {
      session.execute("DELETE FROM " + SQL + " WHERE " + condition);
    }
  }

  private static boolean existsIn(DuckDbSession session) throws SQLException {
    return session.hasRows(
        "FROM duckdb_tables() WHERE database_name = current_database() AND table_name = "
            + SqlText.literal(NAME));
  }

  /** Packs the runs of many tables into few rows. Past its bound it forgets the oldest. */
  private static final class NewestRuns {
    private static final int MAX_ROW_BYTES = 2 * Sizes.KB;

    private final long maxBytes;
    private final Deque<Encoded> rows = new ArrayDeque<>();

    /** Each table's unfinished runs. The table that has gone longest without a run comes first. */
    private final Map<String, RecordRuns> unfinished = new LinkedHashMap<>(16, 0.75f, true);

    private long bytes;

    NewestRuns(long maxBytes) {
      this.maxBytes = maxBytes;
    }

    void add(String table, Run run) {
      RecordRuns runs = unfinished.computeIfAbsent(table, RecordRuns::new);
      runs.add(run);
      if (runs.bytes() >= Math.min(MAX_ROW_BYTES, maxBytes / 4)) {
        unfinished.remove(table);
        keep(runs.encode());
      }
    }

    /** The rows for the progress table, oldest first. */
    List<Encoded> finish() {
      unfinished.values().forEach(runs -> keep(runs.encode()));
      unfinished.clear();
      return List.copyOf(rows);
    }

    private void keep(Encoded row) {
      rows.add(row);
      bytes += bytesOf(row);
      while (bytes > maxBytes) {
        bytes -= bytesOf(rows.remove());
      }
    }

    private static long bytesOf(Encoded row) {
      return row.table().length() + 2L * Long.BYTES + row.runs().length;
    }
  }
}

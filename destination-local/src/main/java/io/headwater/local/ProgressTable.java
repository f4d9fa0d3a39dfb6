package io.headwater.local;

import io.headwater.core.destination.Row;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.text.Sizes;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * The table that says which records are stored, so that none is stored again when the queue's
 * cursor was lost. Each batch adds a row in its own transaction. The table may forget a record, at
 * the price of a repeat, but must never name one whose row is lost.
 *
 * <p>It goes by a table's name as sent, since names that differ in case are numbered apart. The
 * writer's thread owns it, and throws it away when a statement fails.
 */
final class ProgressTable {
  static final String SCHEMA = "hw_internal";

  /** No sender's table can have this name. */
  static final String NAME = "hw$progress";

  private static final String SQL = SCHEMA + "." + Sql.identifier(NAME);

  /** Over a million records, even if no two make a run. */
  private static final long MAX_UNSETTLED_BYTES = 4L * Sizes.MB;

  private static final int MIN_BATCHES_TO_PRUNE = 16;

  private final DuckDBConnection connection;

  /** Each table's highest sequence here; null until it is read. */
  private @Nullable Map<String, Long> highest;

  private int batchesSincePruning = MIN_BATCHES_TO_PRUNE;
  private boolean exists;

  ProgressTable(DuckDBConnection connection) throws SQLException {
    this.connection = connection;
    this.exists = existsIn(connection);
  }

  static boolean is(CatalogTable table) {
    return table.schema().equals(SCHEMA) && table.name().equals(NAME);
  }

  /** Forgets every table's records, in the connection's current database. */
  static void forgetAll(Connection connection) throws SQLException {
    forgetWhere(connection, "true");
  }

  /** Forgets the records of the table with this name in lower case. */
  static void forget(Connection connection, String table) throws SQLException {
    forgetWhere(connection, "lower(table_name) = " + Sql.literal(table));
  }

  /** Returns whether it had to be created. */
  boolean createIfMissing() throws SQLException {
    if (exists) {
      return false;
    }
    Sql.execute(connection, "BEGIN");
    Sql.execute(connection, "CREATE SCHEMA IF NOT EXISTS " + SCHEMA);
    Sql.execute(
        connection,
        "CREATE TABLE "
            + SQL
            + " (table_name VARCHAR, first_sequence BIGINT, last_sequence BIGINT, runs BLOB)");
    Sql.execute(connection, "COMMIT");
    exists = true;
    return true;
  }

  /** The places of the rows that are stored already. The rows are in the queue's order. */
  BitSet findStored(TableName table, List<Row> rows) throws SQLException {
    BitSet stored = new BitSet();
    if (!exists || rows.isEmpty() || rows.get(0).sequence() > highestOf(table)) {
      return stored;
    }
    long[] sequences = rows.stream().mapToLong(Row::sequence).toArray();
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT runs FROM "
                + SQL
                + " WHERE table_name = ? AND last_sequence >= ? AND first_sequence <= ?")) {
      query.setString(1, table.name());
      query.setLong(2, sequences[0]);
      query.setLong(3, sequences[sequences.length - 1]);
      try (ResultSet found = query.executeQuery()) {
        while (found.next()) {
          for (RecordRuns.Run run : RecordRuns.decode(found.getBytes(1))) {
            int place = Arrays.binarySearch(sequences, run.first());
            for (int index = place < 0 ? -place - 1 : place;
                index < sequences.length && sequences[index] <= run.last();
                index++) {
              if (run.has(sequences[index], rows.get(index).id())) {
                stored.set(index);
              }
            }
          }
        }
      }
    }
    return stored;
  }

  /** Within the transaction that stores the rows. */
  void add(TableName table, List<Row> rows) throws SQLException {
    RecordRuns runs = new RecordRuns(table.name());
    for (Row row : rows) {
      RecordId id = row.id();
      if (id != null) {
        runs.add(new RecordRuns.Run(row.sequence(), id, 1));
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
  void pruneIfDue(Function<TableName, TableProgress> queue, long maxSettledBytes)
      throws SQLException {
    if (batchesSincePruning < MIN_BATCHES_TO_PRUNE) {
      return;
    }
    NewestRuns unsettled = new NewestRuns(MAX_UNSETTLED_BYTES);
    NewestRuns settled = new NewestRuns(maxSettledBytes);
    Map<String, TableProgress> byTable = new HashMap<>();
    try (Statement statement = connection.createStatement();
        ResultSet found = statement.executeQuery("SELECT table_name, runs FROM " + SQL)) {
      while (found.next()) {
        String table = found.getString(1);
        TableProgress progress =
            byTable.computeIfAbsent(table, name -> queue.apply(new TableName(name)));
        for (RecordRuns.Run run : RecordRuns.decode(found.getBytes(2))) {
          long waiting = progress.settled().nextMissing(run.first());
          boolean mayComeAgain = waiting <= Math.min(run.last(), progress.lastSequence());
          (mayComeAgain ? unsettled : settled).add(table, run);
        }
      }
    }
    List<RecordRuns.Encoded> kept = new ArrayList<>(settled.finish());
    kept.addAll(unsettled.finish());
    // All of it, since DuckDB frees only whole row groups.
    Sql.execute(connection, "DELETE FROM " + SQL);
    highest = new HashMap<>();
    append(kept);
    batchesSincePruning = 0;
  }

  private void append(List<RecordRuns.Encoded> rows) throws SQLException {
    try (DuckDBAppender appender = connection.createAppender(SCHEMA, NAME)) {
      for (RecordRuns.Encoded row : rows) {
        appender.beginRow().append(row.table()).append(row.first()).append(row.last());
        appender.append(row.runs()).endRow();
        if (highest != null) {
          highest.merge(row.table(), row.last(), Math::max);
        }
      }
      // Closing flushes too, but hides a failure.
      appender.flush();
    }
  }

  private long highestOf(TableName table) throws SQLException {
    if (highest == null) {
      Map<String, Long> read = new HashMap<>();
      try (Statement statement = connection.createStatement();
          ResultSet found =
              statement.executeQuery(
                  "SELECT table_name, max(last_sequence) FROM " + SQL + " GROUP BY ALL")) {
        while (found.next()) {
          read.put(found.getString(1), found.getLong(2));
        }
      }
      highest = read;
    }
    return highest.getOrDefault(table.name(), 0L);
  }

  private static void forgetWhere(Connection connection, String condition) throws SQLException {
    if (existsIn(connection)) {
      Sql.execute(connection, "DELETE FROM " + SQL + " WHERE " + condition);
    }
  }

  private static boolean existsIn(Connection connection) throws SQLException {
    return Sql.hasRows(
        connection,
        "FROM duckdb_tables() WHERE database_name = current_database() AND table_name = "
            + Sql.literal(NAME));
  }
}

package io.headwater.local.write;

import io.headwater.core.destination.Row;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.TableProgress;
import io.headwater.local.limits.DiskBudget;
import io.headwater.local.sql.ChecksummedFiles;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.DuckDbErrors;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.sql.SqlText;
import io.headwater.local.table.ProgressTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes each batch and its progress in one transaction. The writer's thread owns it. */
public final class BatchWriter {
  /** The cache is emptied past either bound. A miss reads DuckDB's whole catalog. */
  private static final int MAX_CACHED_SCHEMAS = 1024;

  private static final int MAX_CACHED_COLUMNS = 32_000;

  /** Each log starts with the whole progress table, whose settled rows may take 1/64 of it. */
  private static final int LOG_TO_SETTLED_PROGRESS = 64;

  private final DatabaseFile database;
  private final @Nullable Function<TableName, TableProgress> queueProgress;

  /** The cached schemas by lower-case name, since names that differ in case are one table. */
  private final Map<String, StoredTable> schemas = new HashMap<>();

  private @Nullable DuckDbSession session;
  private @Nullable ProgressTable progressTable;

  /** Whether the log may end with a change that is not an insert. */
  private boolean logIsMixed;

  public BatchWriter(
      DatabaseFile database, @Nullable Function<TableName, TableProgress> queueProgress) {
    this.database = database;
    this.queueProgress = queueProgress;
  }

  public DuckDbSession connect() throws SQLException {
    if (session == null) {
      session = database.connect();
      logIsMixed = database.logBytes() > 0;
    }
    return session;
  }

  /** Rolls back unfinished work and closes the database. Call it after any failure. */
  public void disconnect() {
    schemas.clear();
    DatabaseFile.closeLogging(session);
    session = null;
    progressTable = null;
    database.close();
  }

  public void forgetSchemas() {
    schemas.clear();
  }

  /**
   * Stores the rows that are not stored yet, and returns once DuckDB has synced them to its log.
   *
   * @param isSound false while the file has damage, which may have taken rows that were stored
   */
  public ParsedBatch write(TableName table, List<Row> rows, boolean isSound, DiskBudget budget)
      throws IOException, SQLException {
    ProgressTable progress = progressTable();
    BitSet stored = isSound ? progress.findStored(table, rows) : new BitSet();
    StoredTable schema = schemaOf(table);
    ParsedBatch batch = new ParsedBatch(schema);
    for (int index = stored.nextClearBit(0); index < rows.size(); ) {
      batch.add(index, rows.get(index));
      index = stored.nextClearBit(index + 1);
    }
    if (!batch.rows().isEmpty()) {
      logIsMixed |= progress.createIfMissing();
      new ColumnPlanner(schema).plan(batch.valuesByColumn());
    }
    if (schema.hasChanges()) {
      // DuckDB spills a new column's nulls, which on a large table are more than a query may spill.
      connect().raiseSpillLimit(budget.freeBytes() / 2);
      schema.define();
      logIsMixed = true;
    }
    // Do this even if all the rows were stored already: they may be in a log whose sync failed.
    if (logIsMixed) {
      separateInserts();
    }
    if (batch.rows().isEmpty()) {
      return batch;
    }
    DuckDbSession open = connect();
    open.inTransaction(
        () -> {
          if (isSound && queueProgress != null && database.logBytes() == 0) {
            progress.pruneIfDue(queueProgress, budget.logLimit() / LOG_TO_SETTLED_PROGRESS);
          }
          open.append(SqlText.schemaOf(table), schema.storedName(), batch::appendTo);
          progress.add(table, batch.rows());
        });
    return batch;
  }

  /** The fields that have a column in the table; none if it does not exist. */
  public List<String> keysOf(TableName table) throws SQLException {
    return schemaOf(table).keys();
  }

  /** Starts a new log, so that inserts salvaged from a damaged log are sure to fit their tables. */
  private void separateInserts() throws IOException, SQLException {
    try {
      connect().execute("CHECKPOINT");
    } catch (SQLException e) {
      if (!DuckDbErrors.isBusy(e)) {
        throw e;
      }
      ChecksummedFiles.replace(database.mixedLogMarker(), new byte[1]);
    }
    logIsMixed = false;
  }

  private StoredTable schemaOf(TableName table) throws SQLException {
    String name = table.name().toLowerCase(Locale.ROOT);
    StoredTable schema = schemas.get(name);
    if (schema == null) {
      int columns = schemas.values().stream().mapToInt(cached -> cached.columns().size()).sum();
      if (schemas.size() == MAX_CACHED_SCHEMAS || columns > MAX_CACHED_COLUMNS) {
        schemas.clear();
      }
      schema = StoredTable.load(connect(), table);
      schemas.put(name, schema);
    }
    return schema;
  }

  private ProgressTable progressTable() throws SQLException {
    if (progressTable == null) {
      progressTable = new ProgressTable(connect());
    }
    return progressTable;
  }
}

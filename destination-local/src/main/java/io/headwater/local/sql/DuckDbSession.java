package io.headwater.local.sql;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * One connection to DuckDB, which one thread uses. Nothing here rolls back: after a failure the
 * caller closes the session, which rolls back.
 */
public final class DuckDbSession implements AutoCloseable {
  /** The most that queries may spill to disk. */
  static final long SPILL_BYTES = 1L << 30;

  /** Statements that belong together. */
  public interface Work {
    void run() throws SQLException;
  }

  /** Takes a result at one of its rows, or an appender. */
  public interface Handler<T> {
    void accept(T value) throws SQLException;
  }

  /** Makes a value from a result's current row. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  private final DuckDBConnection connection;

  public DuckDbSession(DuckDBConnection connection) {
    this.connection = connection;
  }

  DuckDbSession duplicate() throws SQLException {
    return new DuckDbSession(connection.duplicate());
  }

  /** The JDBC connection, for statements that need parameters, a timeout or metadata. */
  public Connection jdbc() {
    return connection;
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public void executeAll(List<String> statements) throws SQLException {
    for (String sql : statements) {
      execute(sql);
    }
  }

  /** Attaches a file under a name, which its options may follow. */
  public void attach(Path file, String nameAndOptions) throws SQLException {
    execute("ATTACH " + SqlText.literal(file.toString()) + " AS " + nameAndOptions);
  }

  public void inTransaction(Work work) throws SQLException {
    execute("BEGIN");
    work.run();
    execute("COMMIT");
  }

  public void append(String schema, String table, Handler<DuckDBAppender> rows)
      throws SQLException {
    try (DuckDBAppender appender = connection.createAppender(schema, table)) {
      rows.accept(appender);
      // Closing flushes too, but hides a failure.
      appender.flush();
    }
  }

  public void forEachRow(String query, Handler<ResultSet> handler) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        handler.accept(rows);
      }
    }
  }

  public <T> List<T> list(String query, RowMapper<T> mapper) throws SQLException {
    List<T> values = new ArrayList<>();
    forEachRow(query, row -> values.add(mapper.map(row)));
    return values;
  }

  /** The first row's first value; 0 if it is null. */
  public long number(String query) throws SQLException {
    return numbers(query).stream()
        .findFirst()
        .orElseThrow(() -> new SQLException("no row came from " + query));
  }

  public List<Long> numbers(String query) throws SQLException {
    return list(query, row -> row.getLong(1));
  }

  public List<String> texts(String query) throws SQLException {
    return list(query, row -> row.getString(1));
  }

  public boolean hasRows(String query) throws SQLException {
    return !list(query + " LIMIT 1", row -> true).isEmpty();
  }

  public long blockBytes() throws SQLException {
    return databaseSize("block_size");
  }

  /** The size of the blocks that hold something, as of the last checkpoint. */
  public long usedBytes() throws SQLException {
    return databaseSize("block_size * used_blocks");
  }

  /**
   * Says when DuckDB makes a checkpoint by itself.
   *
   * @param logBytes the log's size at which it does; 0 for at each commit, with no log
   * @param merges how many runs of small row groups each checkpoint may merge
   */
  public void setCheckpoints(long logBytes, long merges) throws SQLException {
    execute("SET checkpoint_threshold = '" + logBytes + "B'");
    execute("SET auto_checkpoint_skip_wal_threshold = " + Math.min(100_000, logBytes));
    execute("SET max_vacuum_tasks = " + merges);
  }

  public void raiseSpillLimit(long bytes) throws SQLException {
    execute("SET max_temp_directory_size = '" + Math.max(SPILL_BYTES, bytes) + "B'");
  }

  /** Restores the usual spill limit. Call it after a checkpoint, which frees the spilled data. */
  public void resetSpillLimit() throws SQLException {
    // DuckDB refuses a limit below what is in use.
    if (number("SELECT sum(temporary_storage_bytes) FROM duckdb_memory()") < SPILL_BYTES / 2) {
      raiseSpillLimit(0);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private long databaseSize(String expression) throws SQLException {
    String from = " FROM pragma_database_size() WHERE database_name = current_database()";
    return number("SELECT " + expression + from);
  }
}

package io.headwater.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The database file and its settings. Thread-safe. It stays open while any connection is. */
final class Database implements AutoCloseable {
  static final String CLOSED = "the local database is closed, since the gateway is stopping";
  static final String FILE_NAME = "headwater.duckdb";

  static final String SPILL = "spill";
  static final int ROW_GROUP_ROWS = 122_880;

  /** Small blocks, since each column of each table holds one in memory while it is appended to. */
  static final String NEW_FILE_OPTIONS = "(BLOCK_SIZE 16384)";

  private static final long SPILL_BYTES = 1L << 30;
  private static final String LOG_NAME = FILE_NAME + ".wal";
  private static final String CATALOG = "headwater";
  private static final Logger LOG = LoggerFactory.getLogger(Database.class);

  private final Path directory;
  private final boolean readOnly;
  private @Nullable DuckDBConnection root;
  private volatile boolean refusing;

  private Database(Path directory, boolean readOnly) {
    this.directory = directory.toAbsolutePath();
    this.readOnly = readOnly;
  }

  static Database writable(Path directory) {
    return new Database(directory, false);
  }

  static Database readOnly(Path directory) {
    return new Database(directory, true);
  }

  boolean exists() {
    return fileBytes() > 0;
  }

  synchronized boolean isOpen() {
    return root != null;
  }

  Path directory() {
    return directory;
  }

  Path file() {
    return directory.resolve(FILE_NAME);
  }

  Path log() {
    return directory.resolve(LOG_NAME);
  }

  /** Exists while the log has inserts behind a change of columns. */
  Path mixedLogMarker() {
    return directory.resolve("mixed-log");
  }

  long fileBytes() {
    return file().toFile().length();
  }

  long logBytes() {
    return log().toFile().length();
  }

  /** The log, and those that DuckDB keeps during a checkpoint. */
  List<Path> logs() throws IOException {
    return SmallFiles.list(directory).stream()
        .filter(file -> String.valueOf(file.getFileName()).startsWith(LOG_NAME))
        .toList();
  }

  void deleteLogs() throws IOException {
    for (Path log : logs()) {
      Files.delete(log);
    }
    SmallFiles.sync(directory);
  }

  /** For its owner alone. */
  void createDirectory() throws IOException {
    Files.createDirectories(
        directory,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  /** A DuckDB of its own with no file attached, which the caller closes. */
  DuckDBConnection scratch() throws SQLException {
    Properties settings = settings();
    settings.setProperty("temp_directory", directory.resolve(SPILL).toString());
    try {
      return DuckDBConnection.newConnection("jdbc:duckdb:", false, settings);
    } catch (Exception | LinkageError e) {
      throw new SQLException(explain(e), e);
    }
  }

  /**
   * Says when DuckDB makes a checkpoint by itself.
   *
   * @param logBytes 0 for at each commit, in place of writing the log
   * @param merges how many runs of small row groups each may merge
   */
  static void setCheckpoints(Connection connection, long logBytes, long merges)
      throws SQLException {
    Sql.execute(connection, "SET checkpoint_threshold = '" + logBytes + "B'");
    Sql.execute(
        connection, "SET auto_checkpoint_skip_wal_threshold = " + Math.min(100_000, logBytes));
    Sql.execute(connection, "SET max_vacuum_tasks = " + merges);
  }

  static void raiseSpillLimit(Connection connection, long bytes) throws SQLException {
    Sql.execute(
        connection, "SET max_temp_directory_size = '" + Math.max(SPILL_BYTES, bytes) + "B'");
  }

  /** After a checkpoint, which frees what the limit was raised for. */
  static void resetSpillLimit(Connection connection) throws SQLException {
    // DuckDB refuses a limit below what is in use.
    long spilled =
        Sql.number(connection, "SELECT sum(temporary_storage_bytes) FROM duckdb_memory()");
    if (spilled < SPILL_BYTES / 2) {
      raiseSpillLimit(connection, 0);
    }
  }

  boolean isRunning() {
    return !refusing;
  }

  /** Ends long work when the gateway stops. */
  void requireRunning() throws SQLException {
    if (refusing) {
      throw new SQLException(CLOSED);
    }
  }

  /** A new connection, which the caller closes. Blocks. */
  synchronized DuckDBConnection connect() throws SQLException {
    requireRunning();
    if (root == null) {
      root = open();
    }
    DuckDBConnection connection = root.duplicate();
    try {
      Sql.execute(connection, "USE " + CATALOG);
      return connection;
    } catch (SQLException e) {
      closeLogging(connection);
      throw e;
    }
  }

  void refuseConnections() {
    refusing = true;
  }

  /** Lets go of the file. The next connection opens it again, which is how DuckDB recovers. */
  @Override
  public synchronized void close() {
    closeLogging(root);
    root = null;
  }

  static void closeLogging(@Nullable DuckDBConnection connection) {
    try {
      if (connection != null) {
        connection.close();
      }
    } catch (SQLException e) {
      LOG.warn("The local database did not close cleanly: {}", Errors.oneLine(e));
    }
  }

  private DuckDBConnection open() throws SQLException {
    DuckDBConnection connection = null;
    try {
      if (!readOnly && !exists()) {
        createDirectory();
        // A power cut during the first start can leave an empty file, which DuckDB refuses.
        Files.deleteIfExists(file());
      }
      connection = DuckDBConnection.newConnection(instanceUrl(), false, settings());
      attachAndLock(connection);
      if (!readOnly) {
        SmallFiles.sync(directory);
        SmallFiles.sync(directory.resolve(".."));
      }
      return connection;
    } catch (Exception | LinkageError e) {
      closeLogging(connection);
      throw new SQLException(explain(e), e);
    }
  }

  /**
   * DuckDB starts in memory and attaches the file. Opened directly, it would replay the log before
   * it has loaded its own JSON support, and fail on a column's conversion. The name lets it find an
   * instance that is still open.
   */
  private String instanceUrl() {
    return "jdbc:duckdb::memory:"
        + UUID.nameUUIDFromBytes((readOnly + ":" + file()).getBytes(UTF_8));
  }

  private String explain(Throwable failure) {
    if (failure instanceof LinkageError) {
      return "DuckDB's native library cannot be loaded: "
          + Objects.requireNonNullElse(failure.getCause(), failure);
    }
    String detail = Errors.oneLine(failure);
    return detail.contains("Could not set lock")
        ? "another process has the local database open: "
            + detail.replaceFirst("\\.? See also .*", "")
        : "the local database in " + directory + " cannot be opened: " + detail;
  }

  private static Properties settings() {
    Properties settings = new Properties();
    settings.setProperty("memory_limit", "128MiB");
    settings.setProperty("threads", "2");
    settings.setProperty("max_temp_directory_size", SPILL_BYTES + "B");
    // Until the writer knows that the disk has room for a merge.
    settings.setProperty("max_vacuum_tasks", "0");
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    return settings;
  }

  private void attachAndLock(DuckDBConnection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      try (ResultSet locked =
          statement.executeQuery("SELECT current_setting('lock_configuration')")) {
        // A running query has kept the database open since the last time.
        if (locked.next() && locked.getBoolean(1)) {
          return;
        }
      }
      statement.execute("SET temp_directory = " + Sql.literal(directory.resolve(SPILL).toString()));
      // A file keeps the block size that it was made with, which another DuckDB client may have
      // chosen.
      String options = readOnly ? " (READ_ONLY)" : exists() ? "" : " " + NEW_FILE_OPTIONS;
      statement.execute("ATTACH " + Sql.literal(file().toString()) + " AS " + CATALOG + options);
      statement.execute("SET GLOBAL TimeZone = 'UTC'");
      statement.execute("SET enable_external_access = false");
      statement.execute(
          "SET allowed_configs = ['checkpoint_threshold', 'auto_checkpoint_skip_wal_threshold',"
              + " 'max_vacuum_tasks', 'experimental_metadata_reuse', 'max_temp_directory_size']");
      statement.execute("SET lock_configuration = true");
    }
  }
}

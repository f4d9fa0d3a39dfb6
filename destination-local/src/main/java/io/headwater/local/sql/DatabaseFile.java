package io.headwater.local.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.disk.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the database's file with DuckDB's settings, and knows the names of its logs. The file stays
 * open while any session is. Thread-safe.
 */
public final class DatabaseFile implements AutoCloseable {
  public static final String CLOSED = "the local database is closed, since the gateway is stopping";
  public static final String FILE_NAME = "headwater.duckdb";
  public static final String SPILL = "spill";
  public static final int ROW_GROUP_ROWS = 122_880;

  /** Sets small blocks, since each column holds one in memory while it is appended to. */
  public static final String NEW_FILE_OPTIONS = "(BLOCK_SIZE 16384)";

  private static final String LOG_NAME = FILE_NAME + ".wal";
  private static final String CATALOG = "headwater";
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseFile.class);

  private final Path directory;
  private final boolean readOnly;
  private @Nullable DuckDbSession root;
  private volatile boolean refusing;

  private DatabaseFile(Path directory, boolean readOnly) {
    this.directory = directory.toAbsolutePath();
    this.readOnly = readOnly;
  }

  public static DatabaseFile writable(Path directory) {
    return new DatabaseFile(directory, false);
  }

  public static DatabaseFile readOnly(Path directory) {
    return new DatabaseFile(directory, true);
  }

  public boolean exists() {
    return fileBytes() > 0;
  }

  public synchronized boolean isOpen() {
    return root != null;
  }

  public Path directory() {
    return directory;
  }

  public Path file() {
    return directory.resolve(FILE_NAME);
  }

  public Path log() {
    return directory.resolve(LOG_NAME);
  }

  /** A file that exists while the log has inserts behind a change of columns. */
  public Path mixedLogMarker() {
    return directory.resolve("mixed-log");
  }

  public long fileBytes() {
    return file().toFile().length();
  }

  public long logBytes() {
    return log().toFile().length();
  }

  /** The log, and those that DuckDB keeps during a checkpoint. */
  public List<Path> logs() throws IOException {
    return Directories.startingWith(directory, LOG_NAME);
  }

  public void deleteLogs() throws IOException {
    for (Path log : logs()) {
      Files.delete(log);
    }
    DurableFiles.sync(directory);
  }

  /** Makes the directory, with access for its owner alone. */
  public void createDirectory() throws IOException {
    Files.createDirectories(
        directory,
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
  }

  /** A DuckDB of its own with no file attached, which the caller closes. */
  public DuckDbSession scratch() throws SQLException {
    Properties settings = settings();
    settings.setProperty("temp_directory", directory.resolve(SPILL).toString());
    try {
      return new DuckDbSession(DuckDBConnection.newConnection("jdbc:duckdb:", false, settings));
    } catch (Exception | LinkageError e) {
      throw new SQLException(explain(e), e);
    }
  }

  public boolean isRunning() {
    return !refusing;
  }

  /** Throws once the gateway is stopping, so that long work ends. */
  public void requireRunning() throws SQLException {
    if (refusing) {
      throw new SQLException(CLOSED);
    }
  }

  /** A new session, which the caller closes. Blocks. */
  public synchronized DuckDbSession connect() throws SQLException {
    requireRunning();
    if (root == null) {
      root = open();
    }
    DuckDbSession session = root.duplicate();
    try {
      session.execute("USE " + CATALOG);
      return session;
    } catch (SQLException e) {
      closeLogging(session);
      throw e;
    }
  }

  public void refuseConnections() {
    refusing = true;
  }

  /** Closes the file. The next session opens it again, which is how DuckDB recovers. */
  @Override
  public synchronized void close() {
    closeLogging(root);
    root = null;
  }

  /** Closes a session, if there is one, and only logs a failure. */
  public static void closeLogging(@Nullable DuckDbSession session) {
    try {
      if (session != null) {
        session.close();
      }
    } catch (SQLException e) {
      LOG.warn("The local database did not close cleanly: {}", DuckDbErrors.oneLine(e));
    }
  }

  private DuckDbSession open() throws SQLException {
    DuckDbSession session = null;
    try {
      if (!readOnly && !exists()) {
        createDirectory();
        // A power cut during the first start can leave an empty file, which DuckDB refuses.
        Files.deleteIfExists(file());
      }
      session = new DuckDbSession(DuckDBConnection.newConnection(instanceUrl(), false, settings()));
      attachAndLock(session);
      if (!readOnly) {
        DurableFiles.sync(directory);
        DurableFiles.sync(directory.resolve(".."));
      }
      return session;
    } catch (Exception | LinkageError e) {
      closeLogging(session);
      throw new SQLException(explain(e), e);
    }
  }

  /**
   * DuckDB starts in memory and attaches the file. Opened directly, it would replay the log before
   * it has loaded its own JSON support, and fail on a column's conversion. The name in the URL lets
   * DuckDB find an instance that is still open.
   */
  private String instanceUrl() {
    byte[] name = (readOnly + ":" + file()).getBytes(UTF_8);
    return "jdbc:duckdb::memory:" + UUID.nameUUIDFromBytes(name);
  }

  private String explain(Throwable failure) {
    if (failure instanceof LinkageError) {
      return "DuckDB's native library cannot be loaded: "
          + Objects.requireNonNullElse(failure.getCause(), failure);
    }
    String detail = DuckDbErrors.oneLine(failure);
    return detail.contains("Could not set lock")
        ? "another process has the local database open: "
            + detail.replaceFirst("\\.? See also .*", "")
        : "the local database in " + directory + " cannot be opened: " + detail;
  }

  private static Properties settings() {
    Properties settings = new Properties();
    settings.setProperty("memory_limit", "128MiB");
    settings.setProperty("threads", "2");
    settings.setProperty("max_temp_directory_size", DuckDbSession.SPILL_BYTES + "B");
    // Merge no row groups until the writer knows that the disk has room for that.
    settings.setProperty("max_vacuum_tasks", "0");
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    return settings;
  }

  private void attachAndLock(DuckDbSession session) throws SQLException {
    // A running query may have kept the database open since the last time.
    if (session.hasRows("SELECT 1 WHERE current_setting('lock_configuration')")) {
      return;
    }
    session.execute("SET temp_directory = " + SqlText.literal(directory.resolve(SPILL).toString()));
    // A file keeps the block size that it was made with, which another client may have chosen.
    String options = readOnly ? " (READ_ONLY)" : exists() ? "" : " " + NEW_FILE_OPTIONS;
    session.attach(file(), CATALOG + options);
    session.execute("SET GLOBAL TimeZone = 'UTC'");
    session.execute("SET enable_external_access = false");
    session.execute(
        "SET allowed_configs = ['checkpoint_threshold', 'auto_checkpoint_skip_wal_threshold',"
            + " 'max_vacuum_tasks', 'experimental_metadata_reuse', 'max_temp_directory_size']");
    session.execute("SET lock_configuration = true");
  }
}

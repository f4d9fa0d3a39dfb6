package io.headwater.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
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
    return file().toFile().length() > 0;
  }

  /** A new connection, which the caller closes. Blocks. */
  synchronized DuckDBConnection connect() throws SQLException {
    if (refusing) {
      throw new SQLException(CLOSED);
    }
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
      LOG.warn("The local database did not close cleanly: {}", QueryException.oneLine(e));
    }
  }

  private Path file() {
    return directory.resolve(FILE_NAME);
  }

  private DuckDBConnection open() throws SQLException {
    DuckDBConnection connection = null;
    try {
      if (!readOnly && !exists()) {
        Files.createDirectories(directory);
        // A power cut during the first start can leave an empty file, which DuckDB refuses.
        Files.deleteIfExists(file());
      }
      connection = DuckDBConnection.newConnection(instanceUrl(), false, settings());
      attachAndLock(connection);
      if (!readOnly) {
        sync(directory);
        sync(directory.resolve(".."));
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
    String detail = QueryException.oneLine(failure);
    return detail.contains("Could not set lock")
        ? "another process has the local database open: "
            + detail.replaceFirst("\\.? See also .*", "")
        : "the local database in " + directory + " cannot be opened: " + detail;
  }

  private static Properties settings() {
    Properties settings = new Properties();
    settings.setProperty("memory_limit", "128MiB");
    settings.setProperty("threads", "2");
    settings.setProperty("max_temp_directory_size", "1GiB");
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
      statement.execute(
          "SET temp_directory = " + Sql.literal(directory.resolve("spill").toString()));
      // Small blocks, since each column of each table holds one in memory while it is appended to.
      // A file keeps the size that it was made with, which another DuckDB client may have chosen.
      String options = readOnly ? " (READ_ONLY)" : exists() ? "" : " (BLOCK_SIZE 16384)";
      statement.execute("ATTACH " + Sql.literal(file().toString()) + " AS " + CATALOG + options);
      statement.execute("SET GLOBAL TimeZone = 'UTC'");
      statement.execute("SET enable_external_access = false");
      statement.execute("SET lock_configuration = true");
    }
  }

  private static void sync(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }
}

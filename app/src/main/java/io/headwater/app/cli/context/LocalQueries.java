package io.headwater.app.cli.context;

import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.NotRunningException;
import io.headwater.app.api.SqlApi;
import io.headwater.app.config.Config;
import io.headwater.core.destination.database.LocalDatabaseSettings;
import io.headwater.core.destination.database.QueryException;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.model.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** Reads the local destination: through the gateway if one runs, since that holds its lock. */
public final class LocalQueries {
  private final Config config;
  private final LocalDatabaseSettings database;
  private final boolean running;

  public LocalQueries(Config config, LocalDatabaseSettings database) throws IOException {
    this.database = database;
    this.config = config;
    this.running = isRunning(config);
  }

  public boolean isHeldByGateway() {
    return running;
  }

  /** The table's columns; none if it does not exist yet. */
  public List<String> columns(TableName table) throws IOException {
    if (!Files.isDirectory(database.directory())) {
      return List.of();
    }
    boolean exists =
        query("SHOW TABLES").rows().stream()
            .anyMatch(row -> row.get(0).text().equalsIgnoreCase(table.name()));
    return exists ? query("SELECT * FROM " + table + " LIMIT 0").columns() : List.of();
  }

  /**
   * It is for its owner alone, and files that another user makes there would lock the gateway out.
   */
  public void prepareDataDir() throws IOException {
    String user = System.getProperty("user.name");
    if (user.equals("root")
        && Files.exists(config.dataDir())
        && !Files.getOwner(config.dataDir()).getName().equals(user)) {
      throw new IOException("the gateway is stopped, and its data directory is not root's");
    }
    if (!Files.exists(config.dataDir())) {
      Files.setPosixFilePermissions(
          Files.createDirectories(config.dataDir()), PosixFilePermissions.fromString("rwx------"));
    }
  }

  public SqlResult query(String sql) throws IOException {
    try {
      return running
          ? new AdminClient(config.location()).call(SqlApi.COMMAND, new SqlApi.Request(sql))
          : database.queryStopped(sql);
    } catch (QueryException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static boolean isRunning(Config config) throws IOException {
    // Without a data directory, what answers at the admin address is another config's gateway.
    if (!Files.isDirectory(config.queueDir())) {
      return false;
    }
    try {
      new AdminClient(config.location()).status();
      return true;
    } catch (NotRunningException stopped) {
      return false;
    }
  }
}

package io.headwater.system.rig.sink;

import io.headwater.app.admin.AdminClient;
import io.headwater.app.api.SqlApi;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The gateway's own DuckDB, read by SQL. A row's body is cut after 64 characters. */
public final class LocalSink implements Sink {
  private static final String PAGE =
      "SELECT left(body::VARCHAR, 64), hw_id FROM %s ORDER BY rowid LIMIT 20000 OFFSET %d";

  private final Map<String, Integer> collected = new HashMap<>();
  private final Consumer<String> onRow;
  private @Nullable Connection otherProgram;

  public LocalSink(List<String> tables, Consumer<String> onRow) {
    tables.forEach(table -> collected.put(table, 0));
    this.onRow = onRow;
  }

  @Override
  public String name() {
    return "local";
  }

  @Override
  public List<String> keys() {
    return List.of();
  }

  @Override
  public String unfitRecord() {
    return "{\"body\":\"\\ud800\"}";
  }

  @Override
  public void addColumn(String table, String column) {
    // A local table grows by itself.
  }

  /** Opens the file, which only one process can do. */
  @Override
  public void beginOutage(GatewayProcess gateway) {
    try {
      Path directory = Files.createDirectories(gateway.dataDir().resolve("local"));
      otherProgram =
          DriverManager.getConnection("jdbc:duckdb:" + directory.resolve("headwater.duckdb"));
    } catch (IOException | SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** It fails only with the gateway's own disk. */
  @Override
  public List<Fault> faults() {
    return List.of();
  }

  @Override
  public void heal() {
    try {
      if (otherProgram != null) {
        otherProgram.close();
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void collect(GatewayProcess gateway) {
    try {
      AdminClient admin = new AdminClient(ConfigLoader.location(gateway.configFile(), Map.of()));
      for (Map.Entry<String, Integer> table : collected.entrySet()) {
        List<List<SqlResult.Value>> page;
        do {
          page =
              admin
                  .call(
                      SqlApi.COMMAND,
                      new SqlApi.Request(PAGE.formatted(table.getKey(), table.getValue())))
                  .rows();
          page.forEach(
              row ->
                  onRow.accept(
                      "{\"body\":%s,\"hw_id\":%s}"
                          .formatted(row.get(0).json(), row.get(1).json())));
          table.setValue(table.getValue() + page.size());
        } while (!page.isEmpty());
      }
    } catch (IOException | ConfigException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    heal();
  }
}

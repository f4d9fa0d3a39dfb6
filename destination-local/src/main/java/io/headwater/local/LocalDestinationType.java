package io.headwater.local;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.ddl.NewTable;
import io.headwater.core.ddl.SqlDialect;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.destination.database.LocalDatabaseSettings;
import io.headwater.core.destination.database.QueryException;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.destination.type.DestinationContext;
import io.headwater.core.destination.type.DestinationContext.QueueView;
import io.headwater.core.destination.type.DestinationSettings;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.core.text.Sizes;
import io.headwater.local.query.QueryRunner;
import io.headwater.local.query.QueryRunner.QueryLimits;
import io.headwater.local.sql.DatabaseFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** {@code type: local}: an embedded DuckDB in the data directory. */
public final class LocalDestinationType implements DestinationType {
  private static final Duration LONGEST_RETENTION = Duration.ofDays(36_500);
  private static final long LARGEST_BYTES = 1024 * 1024 * Sizes.GB;
  private static final TableSql SQL = new TableSql(new NoDdl(), "", List.of());

  @Override
  public String name() {
    return "local";
  }

  @Override
  public List<String> keys() {
    return List.of("retention", "max_size");
  }

  @Override
  public DestinationSettings read(Section section, Path dataDir) throws ConfigException {
    return new LocalSettings(
        dataDir.resolve("local"),
        new LocalLimits(
            section.find("retention", ValueParsers.duration(1000, LONGEST_RETENTION)),
            section.find("max_size", ValueParsers.size(LocalLimits.SMALLEST_SIZE, LARGEST_BYTES))));
  }

  @Override
  public TableSql exampleSql() {
    return SQL;
  }

  @Override
  public boolean isLocal() {
    return true;
  }

  /** Where the local database is, and how much it keeps. Only a query loads DuckDB. */
  record LocalSettings(Path directory, LocalLimits limits) implements LocalDatabaseSettings {

    @Override
    public Destination create(DestinationContext context) {
      QueueView queue = context.queue();
      return queue == null
          ? new LocalDestination(
              directory, LocalLimits.NONE, QueueView.NONE, context.clock(), QueryLimits.DEFAULTS)
          : new LocalDestination(directory, limits, queue, context.clock(), QueryLimits.DEFAULTS);
    }

    @Override
    public SqlResult queryStopped(String sql) throws QueryException {
      try (DatabaseFile database = DatabaseFile.readOnly(directory)) {
        if (!database.exists()) {
          throw new QueryException(
              "there is no local database in %s yet: run the gateway and send a record"
                  .formatted(directory));
        }
        return new QueryRunner(database, QueryLimits.DEFAULTS).run(sql);
      }
    }

    @Override
    public String whereRowsGo() {
      return "stay on this machine, in DuckDB under " + directory;
    }

    @Override
    public TableSql tableSql() {
      return SQL;
    }
  }

  private static final class NoDdl implements SqlDialect {
    @Override
    public String create(NewTable table, String principal) {
      String reason = "the local destination makes tables and columns as rows come";
      return "-- " + table.name() + " needs no CREATE TABLE: " + reason + ".\n";
    }

    @Override
    public boolean growsTables() {
      return true;
    }
  }
}

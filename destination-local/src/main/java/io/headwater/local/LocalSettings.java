package io.headwater.local;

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
import io.headwater.local.query.QueryLimits;
import java.nio.file.Path;
import java.util.List;

/** Where the local database is, and how much it keeps. Nothing here loads DuckDB. */
record LocalSettings(Path directory, LocalLimits limits) implements LocalDatabaseSettings {
  static final TableSql SQL = new TableSql(new NoDdl(), "", List.of());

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
    return LocalDestination.queryStopped(directory, sql);
  }

  @Override
  public String whereRowsGo() {
    return "stay on this machine, in DuckDB under " + directory;
  }

  @Override
  public TableSql tableSql() {
    return SQL;
  }

  private static final class NoDdl implements SqlDialect {
    @Override
    public String create(NewTable table, String principal) {
      return "-- "
          + table.name()
          + " needs no CREATE TABLE: the local destination makes tables and columns as rows"
          + " come.\n";
    }

    @Override
    public boolean growsTables() {
      return true;
    }
  }
}

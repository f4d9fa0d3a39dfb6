package io.headwater.core.destination.database;

import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.destination.type.DestinationSettings;
import java.nio.file.Path;

/** The settings of a destination that runs as a {@link LocalDatabase}. */
public interface LocalDatabaseSettings extends DestinationSettings {
  LocalLimits limits();

  Path directory();

  /** Runs one read-only statement while no gateway holds the database. Blocks. */
  SqlResult queryStopped(String sql) throws QueryException;
}

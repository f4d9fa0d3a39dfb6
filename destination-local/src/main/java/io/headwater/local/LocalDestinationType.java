package io.headwater.local;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.destination.type.DestinationSettings;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.core.text.Sizes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** {@code type: local}: an embedded DuckDB in the data directory. */
public final class LocalDestinationType implements DestinationType {
  private static final Duration LONGEST_RETENTION = Duration.ofDays(36_500);
  private static final long LARGEST_BYTES = 1024 * 1024 * Sizes.GB;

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
    return LocalSettings.SQL;
  }

  @Override
  public boolean isLocal() {
    return true;
  }
}

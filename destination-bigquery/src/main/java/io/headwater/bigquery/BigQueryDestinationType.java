package io.headwater.bigquery;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.core.model.SystemColumn;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code type: bigquery}: tables in Google BigQuery, written through the Storage Write API. */
public final class BigQueryDestinationType implements DestinationType {
  @Override
  public String name() {
    return "bigquery";
  }

  @Override
  public List<String> keys() {
    return List.of("endpoint", "credentials", "credentials_file", "time_column");
  }

  @Override
  public TableSql exampleSql() {
    return new BigQuerySettings(BigQuerySettings.GOOGLE, null, null).tableSql();
  }

  @Override
  public BigQuerySettings read(Section section, Path dataDir) throws ConfigException {
    return new BigQuerySettings(
        section.get("endpoint", BigQuerySettings::parseEndpoint, BigQuerySettings.GOOGLE),
        key(section),
        section.find("time_column", BigQueryDestinationType::timeColumn));
  }

  private static @Nullable ServiceAccountKey key(Section section) throws ConfigException {
    String path = section.find("credentials_file", Function.identity());
    if (path == null && !section.has("credentials")) {
      return null;
    }
    // Catch a key pasted as the path, since the error for a missing file would print it.
    if (path != null
        && (path.contains("{") || path.contains("PRIVATE KEY") || path.length() > 1000)) {
      throw section.error(
          "credentials_file", "credentials_file takes a path; the JSON itself goes in credentials");
    }
    try {
      return ServiceAccountKey.parse(section.secret("credentials"));
    } catch (IllegalArgumentException e) {
      throw path == null
          ? section.error("credentials", e.getMessage() + ", or a path in credentials_file")
          : section.error("credentials_file", path + ": " + e.getMessage());
    }
  }

  private static String timeColumn(String name) {
    if (SystemColumn.named(name) != null) {
      throw new IllegalArgumentException("that is a system column; name a column of your own");
    }
    return name;
  }
}

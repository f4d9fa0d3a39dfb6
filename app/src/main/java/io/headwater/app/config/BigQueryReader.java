package io.headwater.app.config;

import io.headwater.bigquery.BigQuerySettings;
import io.headwater.bigquery.ServiceAccountKey;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.model.SystemColumn;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the keys of a destination of the type {@code bigquery}. */
final class BigQueryReader {
  static final List<String> KEYS =
      List.of("endpoint", "credentials", "credentials_file", "time_column");

  private BigQueryReader() {}

  static BigQuerySettings read(Section section) throws ConfigException {
    return new BigQuerySettings(
        section.get("endpoint", BigQuerySettings::parseEndpoint, BigQuerySettings.GOOGLE),
        key(section),
        section.find("time_column", BigQueryReader::timeColumn));
  }

  private static @Nullable ServiceAccountKey key(Section section) throws ConfigException {
    String path = section.find("credentials_file", Function.identity());
    if (path == null && !section.has("credentials")) {
      return null;
    }
    // The error for a missing file would show its name, which here is the key.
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

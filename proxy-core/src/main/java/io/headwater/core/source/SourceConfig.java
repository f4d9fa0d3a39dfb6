package io.headwater.core.source;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The configured settings of one {@link SourceType}'s sources. */
public interface SourceConfig {
  /** Makes the type's listeners, if it has any. Called once, at the start, and may block. */
  default List<Listener> createListeners(SourceContext context) throws IOException {
    return List.of();
  }

  default List<ConnectorConfig> connectors() {
    return List.of();
  }

  /** The services that this type adds to every HTTP listener. */
  default List<PathService> httpServices(Ingest ingest) {
    return List.of();
  }

  /** The tables that the type's keys name, by their kind in {@code table ddl}. */
  default Map<String, TableName> tablesByKind() {
    return Map.of();
  }

  /** The settings that need a restart, by top-level key, so that a reload can name them. */
  default Map<String, Object> fixedSettings() {
    return Map.of();
  }
}

package io.headwater.core.source;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** What the config says about the sources of one {@link SourceType}. */
public interface SourceConfig {
  /** Makes its listeners, if it has any. Called once, at the start, and may block. */
  default List<Listener> createListeners(SourceContext context) throws IOException {
    return List.of();
  }

  default List<ConnectorConfig> connectors() {
    return List.of();
  }

  /** The paths that it serves on every HTTP listener. */
  default List<PathService> httpServices(Ingest ingest) {
    return List.of();
  }

  /** The tables that its keys name, each under the kind that {@code table ddl} calls it. */
  default Map<String, TableName> tablesByKind() {
    return Map.of();
  }

  /** The settings that a reload cannot change, by top-level key, so that it can name them. */
  default Map<String, Object> fixedSettings() {
    return Map.of();
  }
}

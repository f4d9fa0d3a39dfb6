package io.headwater.core.source;

import io.headwater.core.status.ConnectorStatus;

/** A source that connects out, as a bridge does. It retries every failure, so it always starts. */
public interface Connector extends Source {
  /** The connector's present state and counts. Thread-safe. */
  ConnectorStatus status();
}

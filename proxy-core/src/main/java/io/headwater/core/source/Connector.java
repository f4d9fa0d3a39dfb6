package io.headwater.core.source;

import io.headwater.core.status.ConnectorStatus;

/** A source that connects out, as a bridge does. It retries every failure, so it always starts. */
public interface Connector extends Source {
  /** Its present state and counts. Any thread may ask. */
  ConnectorStatus status();
}

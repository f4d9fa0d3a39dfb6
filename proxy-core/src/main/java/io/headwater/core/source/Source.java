package io.headwater.core.source;

import io.headwater.core.ingest.Ingest;
import io.vertx.core.Deployable;
import java.time.Duration;

/**
 * A verticle that brings records in. It is stopped after {@link Ingest#stopTaking}: it answers what
 * is in flight, closes its connections and completes, all within {@link #STOP_TIMEOUT}.
 */
public interface Source extends Deployable {
  Duration STOP_TIMEOUT = Duration.ofSeconds(3);
}

package io.headwater.core.ingest;

import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.vertx.core.Deployable;
import java.time.Duration;
import java.util.List;

/**
 * A verticle that serves one protocol. Its start fails with a {@link ListenException} if it cannot
 * listen. Its stop comes after {@link Ingest#stopTaking}: it answers what is in flight, closes its
 * connections and completes, all within {@link #STOP_TIMEOUT}.
 */
public interface Listener extends Deployable {
  Duration STOP_TIMEOUT = Duration.ofSeconds(3);

  Protocol protocol();

  /** Where it listens, with the real ports. Valid once it has started. */
  List<Address> addresses();
}

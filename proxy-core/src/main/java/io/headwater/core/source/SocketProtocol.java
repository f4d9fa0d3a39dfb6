package io.headwater.core.source;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.SocketServer;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.WorkerExecutor;
import org.jspecify.annotations.Nullable;

/** The protocol that a {@link SocketListener} speaks on the sockets that it admits. */
public interface SocketProtocol {
  Protocol protocol();

  /** Binds, by whichever of the server's {@code listen} methods suits the protocol. */
  Future<?> listen(SocketServer server, Resources resources);

  /** Accounts for a socket that was closed because it is past a connection limit. */
  default void onOverLimit(Ingest ingest, String address, String reason) {
    ingest.refusals().add(RefusalCounts.Outcome.REFUSED, 1);
  }

  /** As {@link Listener#sampleCommand}, for an address that needs no credentials and no TLS. */
  default @Nullable String sampleCommand(Address address, String table, String quotedRow) {
    return null;
  }

  /**
   * The objects that the connections of one listener share.
   *
   * @param decoder the thread for messages that are too large to decode on the event loop
   */
  record Resources(
      Context eventLoop, Ingest ingest, Authenticator authenticator, WorkerExecutor decoder) {}
}

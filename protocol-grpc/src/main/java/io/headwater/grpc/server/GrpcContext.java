package io.headwater.grpc.server;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Sender;
import io.headwater.core.net.ListenerPort;
import io.vertx.core.Context;
import io.vertx.core.WorkerExecutor;
import java.util.List;

/** What the connections of one listener share. */
record GrpcContext(
    Ingest ingest,
    ListenerPort listenerPort,
    List<GrpcService> services,
    Context context,
    WorkerExecutor worker) {
  /** Each connection may send one window unasked, so past this much calls are refused. */
  boolean isSwamped() {
    return ingest.budget().isOverdrawnBy(2);
  }

  /** Counts a refusal that no intake has seen. */
  void refused(Sender sender, String claimedClient, String reason) {
    ingest.refusals().add(RefusalCounts.Outcome.REFUSED, 1);
    ingest.devices().refused(sender, claimedClient, reason);
  }
}

package io.headwater.grpc.server;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Sender;
import io.vertx.core.Context;
import io.vertx.core.WorkerExecutor;

/** What the connections of one listener share. */
record GrpcContext(
    Ingest ingest,
    Authenticator authenticator,
    CallRouter router,
    Context eventLoop,
    WorkerExecutor worker) {
  /** Counts and lists a refusal that no intake has seen. */
  void refused(Sender sender, String claimedClient, String reason) {
    ingest.refusals().add(RefusalCounts.Outcome.REFUSED, 1);
    ingest.devices().refused(sender, claimedClient, reason);
  }
}

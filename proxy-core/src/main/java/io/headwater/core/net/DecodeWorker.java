package io.headwater.core.net;

import io.headwater.core.model.Protocol;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** The thread on which a protocol's listeners decode what is too large for an event loop. */
public final class DecodeWorker {
  private DecodeWorker() {}

  /** One for all listeners of a protocol: the heap has room for one message and its expansion. */
  public static WorkerExecutor of(Vertx vertx, Protocol protocol) {
    String name = "headwater-" + protocol.name().toLowerCase(Locale.ROOT) + "-decode";
    // A task may wait long for the byte budget, which is no reason for Vert.x's warning.
    return vertx.createSharedWorkerExecutor(name, 1, 1, TimeUnit.DAYS);
  }
}

package io.headwater.bigquery;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;

/**
 * Bounds the encoded bytes in flight on all streams, which a slow link keeps in memory. The
 * forwarder's window counts JSON, and an array of numbers grows fivefold when encoded. Batches over
 * the bound wait their turn, not yet encoded. The owner's thread makes every call.
 */
final class InFlightLimit {
  private static final long MAX_BYTES = 32_000_000;

  private final Executor owner;
  private final Deque<Runnable> waiting = new ArrayDeque<>();
  private long bytes;

  InFlightLimit(Executor owner) {
    this.owner = owner;
  }

  /** Runs a task once the bytes in flight are under the bound, in the order of the calls. */
  void whenFree(Runnable task) {
    waiting.add(task);
    runWaiting();
  }

  void take(int count) {
    bytes += count;
  }

  void release(int count) {
    bytes -= count;
    if (!waiting.isEmpty()) {
      // Run the tasks later, since the caller is in the middle of changing its stream.
      owner.execute(this::runWaiting);
    }
  }

  private void runWaiting() {
    while (bytes < MAX_BYTES && !waiting.isEmpty()) {
      waiting.remove().run();
    }
  }
}

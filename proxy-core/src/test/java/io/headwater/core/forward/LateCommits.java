package io.headwater.core.forward;

import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.testing.SimulatedClock;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * Commits a forwarder's writes between any two of its calls to the queue, as a writer on another
 * thread would. The clock's seed picks the moments, so a run can be repeated.
 */
final class LateCommits {
  private static final int CALLS_FOR_A_COMMIT = 20;

  private record Write(List<Change> changes, CompletableFuture<Long> done) {}

  private final RecordQueue queue;
  private final SimulatedClock clock;
  private final Queue<Write> waiting = new ArrayDeque<>();

  LateCommits(RecordQueue queue, SimulatedClock clock) {
    this.queue = queue;
    this.clock = clock;
  }

  /** The queue as the forwarder should see it. Every write is committed before time moves. */
  @SuppressWarnings("unchecked")
  RecordQueue view() {
    return (RecordQueue)
        Proxy.newProxyInstance(
            RecordQueue.class.getClassLoader(),
            new Class<?>[] {RecordQueue.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("write")) {
                return write((List<Change>) arguments[0]);
              }
              if (!waiting.isEmpty() && clock.random().nextInt(CALLS_FOR_A_COMMIT) == 0) {
                commitOldest();
              }
              return method.invoke(queue, arguments);
            });
  }

  private CompletableFuture<Long> write(List<Change> changes) {
    Write write = new Write(changes, new CompletableFuture<>());
    waiting.add(write);
    clock.after(0, this::commitOldest);
    return write.done();
  }

  private void commitOldest() {
    Write oldest = waiting.poll();
    if (oldest != null) {
      oldest.done().complete(queue.write(oldest.changes()).join());
    }
  }
}

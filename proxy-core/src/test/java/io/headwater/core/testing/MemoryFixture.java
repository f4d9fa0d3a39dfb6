package io.headwater.core.testing;

import static org.awaitility.Awaitility.await;

import io.headwater.core.queue.Priorities;
import java.time.Duration;
import java.util.List;

/**
 * A {@link MemoryQueue} through its restarts. It holds no thread or file, so it need not be closed.
 */
public final class MemoryFixture implements TestQueue {
  private volatile MemoryQueue queue;

  public MemoryFixture() {
    this(List.of(DESTINATION));
  }

  public MemoryFixture(List<String> destinations) {
    queue = new MemoryQueue(destinations);
  }

  @Override
  public MemoryQueue queue() {
    return queue;
  }

  @Override
  public CommitGate gate() {
    return queue.gate();
  }

  @Override
  public void restart() {
    gate().release();
    cutPower();
  }

  /** Like {@link #restart}, but the writes that the gate holds fail and are lost. */
  public void cutPower() {
    queue = queue.reopen();
  }

  @Override
  public void fill() {
    queue.setCapacity(queue.heldBytes());
  }

  @Override
  public void prioritize(Priorities priorities) {
    queue.prioritize(priorities);
  }

  @Override
  public void awaitWritable() {
    await().pollDelay(Duration.ZERO).atMost(Duration.ofSeconds(60)).until(queue::isWritable);
  }

  @Override
  public void close() {
    gate().release();
    queue.close();
  }
}

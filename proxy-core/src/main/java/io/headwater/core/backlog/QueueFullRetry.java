package io.headwater.core.backlog;

import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Refusal;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Decides when to retry the dead letters whose records found the queue full. The last such letter's
 * number is stored, so a restart, as after a raised quota, retries them at once.
 */
final class QueueFullRetry {
  private static final String NAMESPACE = "no-room";
  private static final long FIRST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final long LONGEST_WAIT_NANOS = TimeUnit.HOURS.toNanos(1);

  private final RecordQueue queue;
  private final String destination;
  private long throughNumber;
  private long triedNanos;
  private long waitNanos;

  /** Blocks, to read the stored number. */
  QueueFullRetry(RecordQueue queue, String destination) throws IOException {
    this.queue = queue;
    this.destination = destination;
    this.throughNumber = SideState.readNumber(queue, NAMESPACE, destination);
  }

  boolean isDue(long nowNanos) {
    return throughNumber > 0 && (waitNanos == 0 || nowNanos - triedNanos >= waitNanos);
  }

  /** The number of the last dead letter that waits for room, or 0. */
  long throughNumber() {
    return throughNumber;
  }

  /** Records the outcome of an ordinary pass over the dead letters. Blocks. */
  void afterPass(DeadLetterOperations.Replayed pass, long nowNanos) throws Refusal {
    if (pass.lastWithoutRoom() > throughNumber) {
      triedNanos = nowNanos;
      waitNanos = FIRST_WAIT_NANOS;
      save(pass.lastWithoutRoom());
    }
  }

  /** Records the outcome of a retry of all letters up to {@link #throughNumber}. Blocks. */
  void afterRetry(DeadLetterOperations.Replayed retry, long nowNanos) throws Refusal {
    triedNanos = nowNanos;
    waitNanos =
        retry.replayed() > 0 || waitNanos == 0
            ? FIRST_WAIT_NANOS
            : Math.min(2 * waitNanos, LONGEST_WAIT_NANOS);
    save(retry.lastWithoutRoom());
  }

  private void save(long number) throws Refusal {
    if (number != throughNumber) {
      byte[] value = number == 0 ? null : new ByteWriter(4).varint(number).toArray();
      queue.writeAndWait(List.of(new Change.SetState(NAMESPACE, destination, value)));
      throughNumber = number;
    }
  }
}

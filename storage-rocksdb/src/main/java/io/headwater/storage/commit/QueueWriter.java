package io.headwater.storage.commit;

import io.headwater.core.model.Refusal;
import io.headwater.core.queue.Change;
import io.headwater.core.text.Sizes;
import io.headwater.storage.database.RejectedWriteException;
import io.headwater.storage.disk.DiskSpace;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that writes. It takes what is waiting, commits it with one sync and completes the
 * futures; what arrives meanwhile is the next commit, which a commit delay or the {@link
 * CommitLinger} may hold back. The list of waiting writes is bounded by its callers: senders by the
 * byte budget, forwarders by one write for each table.
 */
public final class QueueWriter {
  private static final Logger LOG = LoggerFactory.getLogger(QueueWriter.class);

  /** How long a cursor waits for a commit to join, before it gets a sync of its own. */
  public static final Duration CURSOR_DELAY = Duration.ofMillis(200);

  private static final long FIRST_REOPEN_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long LONGEST_REOPEN_DELAY_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** The commit delay spares the disk small syncs, so a commit of this size is not delayed. */
  private static final long WORTH_A_SYNC_BYTES = 256L * Sizes.KB;

  /** RocksDB copies a commit twice, so one that is this large takes no more writes. */
  private static final long FULL_COMMIT_BYTES = 2L * Sizes.MB;

  private final Store store;
  private final Preparation preparation;
  private final long cursorDelayNanos;
  private final CommitLinger linger = new CommitLinger();
  private final Thread thread = new Thread(this::run, "queue-writer");
  private final Lock lock = new ReentrantLock();
  private final Condition wake = lock.newCondition();
  private final Deque<Write> waiting = new ArrayDeque<>();
  private long waitingRecords;
  private long waitingBytes;
  private long commitDelayNanos;
  private long dueNanos;
  private boolean closing;

  private volatile @Nullable String fault;
  private String lastRejection = "";
  private long reopenDelayNanos = FIRST_REOPEN_DELAY_NANOS;

  /** One submitted write. {@code records} counts the records whose ack a sender waits for. */
  private record Write(
      List<Change> changes, long records, long bytes, CompletableFuture<Long> done) {}

  /** A step that runs before each commit, on the writer's thread. */
  @FunctionalInterface
  public interface Preparation {
    void prepare(List<List<Change>> writes) throws IOException;
  }

  public QueueWriter(
      Store store, Preparation preparation, Duration commitDelay, Duration cursorDelay) {
    this.store = store;
    this.preparation = preparation;
    this.commitDelayNanos = commitDelay.toNanos();
    this.cursorDelayNanos = cursorDelay.toNanos();
  }

  public void start() {
    store.onDamage(this::fail);
    thread.start();
  }

  /** An urgent write does not wait for the commit delay. */
  public CompletableFuture<Long> submit(
      List<Change> changes, boolean isForSender, boolean isUrgent) {
    long records = 0;
    long bytes = 0;
    for (Change change : changes) {
      records += isForSender ? change.incomingRecords() : 0;
      bytes += change.bytes();
    }
    Write write = new Write(changes, records, bytes, new CompletableFuture<>());

    lock.lock();
    try {
      if (closing || fault != null) {
        return CompletableFuture.failedFuture(refusal());
      }
      boolean hadEnough = hasLingeredEnough();
      waitingRecords += records;
      waitingBytes += bytes;
      boolean mayWait = !isUrgent && waitingBytes < WORTH_A_SYNC_BYTES;
      long due = System.nanoTime() + (mayWait ? delayNanos(write) : 0);
      if (waiting.isEmpty() || due - dueNanos < 0) {
        dueNanos = due;
        wake.signal();
      } else if (!hadEnough && hasLingeredEnough()) {
        wake.signal();
      }
      waiting.add(write);
      return write.done();
    } finally {
      lock.unlock();
    }
  }

  public void endCommitDelay() {
    lock.lock();
    try {
      commitDelayNanos = 0;
      dueNanos = System.nanoTime();
      wake.signal();
    } finally {
      lock.unlock();
    }
  }

  /** Why nothing can be written just now, or null. */
  public @Nullable String fault() {
    return fault;
  }

  /** The refusal for a fault or a shutdown. It omits the fault's details, which hold paths. */
  public Refusal refusal() {
    return new Refusal(
        Refusal.Kind.UNAVAILABLE,
        fault != null ? "the gateway's disk is failing or full" : "the gateway is shutting down");
  }

  /** Refuses all writes until the store has been opened again. Any thread may call it. */
  public void fail(Throwable cause) {
    lock.lock();
    try {
      if (fault == null) {
        LOG.error("The queue cannot be written, so senders are refused: {}", cause.toString());
      }
      fault = String.valueOf(cause.getMessage());
      wake.signal();
    } finally {
      lock.unlock();
    }
  }

  /** Commits what is waiting and ends the thread. */
  public void stop() throws InterruptedException {
    lock.lock();
    try {
      closing = true;
      wake.signal();
    } finally {
      lock.unlock();
    }
    thread.join();
  }

  /** Senders' records and cursors can wait for others to join them; an operator's writes cannot. */
  private long delayNanos(Write write) {
    if (write.records() > 0) {
      return commitDelayNanos;
    }
    boolean onlyCursors = write.changes().stream().allMatch(Change.Deliver.class::isInstance);
    return onlyCursors ? commitDelayNanos + cursorDelayNanos : 0;
  }

  private boolean hasLingeredEnough() {
    return linger.isComplete(waitingRecords) || waitingBytes >= FULL_COMMIT_BYTES;
  }

  private void run() {
    List<Write> writes = List.of();
    try {
      for (writes = take(); !writes.isEmpty() || fault != null; writes = take()) {
        if (fault == null && commit(writes)) {
          // Otherwise the payloads stay on the heap, outside the budget, until the next write.
          writes.clear();
          continue;
        }
        refuse(writes);
        refuse(take());
        if (!reopen()) {
          return;
        }
      }
    } catch (InterruptedException e) {
      abandon(writes, e);
    } catch (RuntimeException | Error e) {
      abandon(writes, e);
      // The handler of uncaught exceptions then ends the process.
      throw e;
    }
  }

  private void abandon(List<Write> taken, Throwable cause) {
    fail(cause);
    refuse(taken);
    List<Write> left;
    lock.lock();
    try {
      left = takeUpTo(Long.MAX_VALUE);
    } finally {
      lock.unlock();
    }
    refuse(left);
  }

  /** Waits for writes that are due. Returns at once on a fault and when closing. */
  private List<Write> take() throws InterruptedException {
    lock.lock();
    try {
      while (!closing && fault == null) {
        if (waiting.isEmpty()) {
          wake.await();
          continue;
        }
        long nowNanos = System.nanoTime();
        long leftNanos =
            dueNanos - nowNanos > 0
                ? dueNanos - nowNanos
                : linger.nanosLeft(waitingRecords, nowNanos);
        if (leftNanos == 0 || waitingBytes >= FULL_COMMIT_BYTES) {
          break;
        }
        wake.awaitNanos(leftNanos);
      }
      return takeUpTo(fault == null ? FULL_COMMIT_BYTES : Long.MAX_VALUE);
    } finally {
      lock.unlock();
    }
  }

  private List<Write> takeUpTo(long maxBytes) {
    List<Write> taken = new ArrayList<>();
    for (long bytes = 0; bytes < maxBytes && !waiting.isEmpty(); ) {
      Write write = waiting.remove();
      taken.add(write);
      bytes += write.bytes();
      waitingBytes -= write.bytes();
      waitingRecords -= write.records();
    }
    return taken;
  }

  /** Returns false if the store has failed. */
  private boolean commit(List<Write> writes) {
    if (store.isReadOnly() && writes.stream().anyMatch(write -> write.records() > 0)) {
      // Refuse records admitted before the disk filled: the reserve log is for freeing space.
      writes.stream().filter(write -> write.records() > 0).forEach(QueueWriter::refuseAsFull);
      List<Write> others = writes.stream().filter(write -> write.records() == 0).toList();
      return others.isEmpty() || commit(others);
    }
    List<List<Change>> changes = writes.stream().map(Write::changes).toList();
    long startNanos;
    long[] firstSequences;
    try {
      preparation.prepare(changes);
      startNanos = System.nanoTime();
      firstSequences = store.commit(changes);
    } catch (RejectedWriteException e) {
      return commitApart(writes, e);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      fail(e);
      return false;
    }
    reopenDelayNanos = FIRST_REOPEN_DELAY_NANOS;
    noteCommitForLinger(writes.stream().mapToLong(Write::records).sum(), startNanos);
    for (int i = 0; i < firstSequences.length; i++) {
      writes.get(i).done().complete(firstSequences[i]);
    }
    return true;
  }

  /** Commits the writes in halves until the rejected one is found, so that it fails alone. */
  private boolean commitApart(List<Write> writes, RejectedWriteException why) {
    if (writes.size() > 1) {
      int half = writes.size() / 2;
      return commit(writes.subList(0, half)) && commit(writes.subList(half, writes.size()));
    }
    if (why.isForWantOfRoom()) {
      refuseAsFull(writes.get(0));
    } else {
      if (!why.toString().equals(lastRejection)) {
        LOG.error("A write to the queue was invalid, and is left out", why.getCause());
      }
      lastRejection = why.toString();
      writes.get(0).done().completeExceptionally(Refusal.from(why));
    }
    return true;
  }

  private static void refuseAsFull(Write write) {
    write.done().completeExceptionally(new Refusal(Refusal.Kind.FULL, DiskSpace.DISK_IS_FULL));
  }

  private void noteCommitForLinger(long records, long commitBeganNanos) {
    long nowNanos = System.nanoTime();
    lock.lock();
    try {
      linger.committed(records, waitingRecords, nowNanos - commitBeganNanos, nowNanos);
    } finally {
      lock.unlock();
    }
  }

  private void refuse(List<Write> writes) {
    writes.forEach(write -> write.done().completeExceptionally(refusal()));
  }

  /** Tries until the store opens. Returns false if the queue was closed first. */
  private boolean reopen() throws InterruptedException {
    while (pauseUnlessClosing(reopenDelayNanos)) {
      reopenDelayNanos = Math.min(2 * reopenDelayNanos, LONGEST_REOPEN_DELAY_NANOS);
      try {
        store.reopen();
        fault = null;
        if (!store.isReadOnly()) {
          LOG.info("The queue takes records again");
        }
        return true;
      } catch (IOException | RuntimeException | OutOfMemoryError e) {
        fail(e);
      }
    }
    return false;
  }

  private boolean pauseUnlessClosing(long nanos) throws InterruptedException {
    lock.lock();
    try {
      long left = nanos;
      while (left > 0 && !closing) {
        left = wake.awaitNanos(left);
      }
      return !closing;
    } finally {
      lock.unlock();
    }
  }
}

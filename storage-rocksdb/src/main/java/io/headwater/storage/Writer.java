package io.headwater.storage;

import io.headwater.core.model.Refusal;
import io.headwater.core.queue.Change;
import java.io.IOException;
import java.util.ArrayList;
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
 * The one thread that writes. It takes all that is waiting, commits it with one sync and completes
 * the futures; what arrives meanwhile is the next commit. The list of waiting writes is bounded by
 * its callers: senders by the byte budget, forwarders by one write for each table.
 */
final class Writer {
  private static final Logger LOG = LoggerFactory.getLogger(Writer.class);

  /** How long a cursor waits for a commit to ride in, before it gets a sync of its own. */
  private static final long CURSOR_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private static final long FIRST_REOPEN_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long LONGEST_REOPEN_DELAY_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Store store;
  private final Thread thread = new Thread(this::run, "queue-writer");
  private final Lock lock = new ReentrantLock();
  private final Condition wake = lock.newCondition();
  private List<Write> waiting = new ArrayList<>();
  private long dueNanos;
  private boolean closing;
  private volatile @Nullable String fault;
  private long reopenDelayNanos = FIRST_REOPEN_DELAY_NANOS;

  private record Write(List<Change> changes, CompletableFuture<Long> done) {}

  Writer(Store store) {
    this.store = store;
  }

  void start() {
    store.onDamage(this::fail);
    thread.start();
  }

  CompletableFuture<Long> submit(List<Change> changes) {
    Write write = new Write(changes, new CompletableFuture<>());
    long due = System.nanoTime() + (canWait(changes) ? CURSOR_DELAY_NANOS : 0);
    lock.lock();
    try {
      if (closing || fault != null) {
        return CompletableFuture.failedFuture(refusal());
      }
      if (waiting.isEmpty() || due - dueNanos < 0) {
        dueNanos = due;
        wake.signal();
      }
      waiting.add(write);
      return write.done();
    } finally {
      lock.unlock();
    }
  }

  /** Why nothing can be written just now, or null. */
  @Nullable String fault() {
    return fault;
  }

  /** What senders are told while there is a fault. Its details hold paths, so they stay here. */
  Refusal refusal() {
    return new Refusal(
        Refusal.Kind.UNAVAILABLE,
        fault != null ? "the gateway's disk is failing or full" : "the gateway is shutting down");
  }

  /** Refuses all writes until the store has been opened again. Any thread may call it. */
  void fail(Throwable cause) {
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
  void stop() throws InterruptedException {
    lock.lock();
    try {
      closing = true;
      wake.signal();
    } finally {
      lock.unlock();
    }
    thread.join();
  }

  private static boolean canWait(List<Change> changes) {
    for (Change change : changes) {
      if (!(change instanceof Change.Deliver)) {
        return false;
      }
    }
    return true;
  }

  private void run() {
    try {
      for (List<Write> writes = take(); !writes.isEmpty() || fault != null; writes = take()) {
        if (fault == null && commit(writes)) {
          // Or the payloads stay on the heap, outside the budget, until the next write comes.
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
      fail(e);
    }
  }

  /** Waits for writes that are due. Returns at once on a fault and when closing. */
  private List<Write> take() throws InterruptedException {
    lock.lock();
    try {
      while (!closing && fault == null) {
        if (waiting.isEmpty()) {
          wake.await();
        } else if (dueNanos - System.nanoTime() > 0) {
          wake.awaitNanos(dueNanos - System.nanoTime());
        } else {
          break;
        }
      }
      List<Write> taken = waiting;
      waiting = new ArrayList<>();
      return taken;
    } finally {
      lock.unlock();
    }
  }

  private boolean commit(List<Write> writes) {
    long[] firstSequences;
    try {
      firstSequences = store.commit(writes.stream().map(Write::changes).toList());
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      fail(e);
      return false;
    }
    reopenDelayNanos = FIRST_REOPEN_DELAY_NANOS;
    for (int i = 0; i < firstSequences.length; i++) {
      writes.get(i).done().complete(firstSequences[i]);
    }
    return true;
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
        LOG.info("The queue takes records again");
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

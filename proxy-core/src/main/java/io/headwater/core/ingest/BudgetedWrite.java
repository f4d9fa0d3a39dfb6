package io.headwater.core.ingest;

import io.headwater.core.limits.ByteBudget;
import io.headwater.core.model.Refusal;
import io.headwater.core.queue.Change;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Writes of stored or imported records, which take turns in the {@link ByteBudget} as a connection
 * does. One thread that may block uses it. What is not committed is dropped.
 */
public final class BudgetedWrite implements AutoCloseable {
  private final Ingest ingest;
  private final Semaphore resumed = new Semaphore(0);
  private final ByteBudget.Account account;
  private PendingChanges pending;

  BudgetedWrite(Ingest ingest) {
    this.ingest = ingest;
    this.account = ingest.budget().open(resumed::release);
    this.pending = new PendingChanges(ingest::reserveIds);
  }

  /** Charges the budget for input, and waits until it may be worked on. */
  public void awaitRoom(long inputBytes) throws Refusal {
    // Wait for two timeouts, since a sender that holds the budget is cut off after one.
    long waitNanos = 2 * ingest.limits().requestTimeout().toNanos();
    try {
      while (!account.hold(pending.bytes() + inputBytes)) {
        if (!resumed.tryAcquire(waitNanos, TimeUnit.NANOSECONDS)) {
          throw new Refusal(Refusal.Kind.UNAVAILABLE, "the gateway is busy");
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Refusal(Refusal.Kind.UNAVAILABLE, "the gateway is shutting down");
    }
  }

  public void add(Change change) {
    pending.add(change);
  }

  /** The memory that the changes since the last commit hold. */
  public long bytes() {
    return pending.bytes();
  }

  /** Writes the added changes, all or none, and waits for the sync. */
  public void commit() throws Refusal {
    List<Change> changes = pending.finish();
    long bytes = pending.bytes();
    pending = new PendingChanges(ingest::reserveIds);
    if (changes.isEmpty()) {
      return;
    }
    ingest.budget().beginCommit(bytes);
    try {
      account.hold(0);
      ingest.queue().writeAndWait(changes);
    } finally {
      ingest.budget().endCommit(bytes);
    }
  }

  @Override
  public void close() {
    account.close();
  }
}

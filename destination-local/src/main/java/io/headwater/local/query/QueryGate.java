package io.headwater.local.query;

import io.headwater.core.destination.database.QueryException;
import java.util.concurrent.TimeUnit;

/**
 * Gives the writer the database to itself, since DuckDB frees no row that a query may still read.
 * New queries wait for the writer, and the writer waits for nobody. Thread-safe.
 */
public final class QueryGate {
  public static final String BUSY = "the local database is being trimmed or repaired: try again";

  private int running;
  private boolean closed;

  public synchronized void enter(int timeoutSeconds) throws QueryException, InterruptedException {
    long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds);
    while (closed) {
      long leftNanos = deadlineNanos - System.nanoTime();
      if (leftNanos <= 0) {
        throw new QueryException(BUSY);
      }
      TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
    }
    running++;
  }

  public synchronized void leave() {
    running--;
  }

  public synchronized boolean isIdle() {
    return running == 0;
  }

  /** Keeps new queries out until {@link #open}, and returns whether the last one has ended. */
  public synchronized boolean close() {
    closed = true;
    return running == 0;
  }

  public synchronized void open() {
    closed = false;
    notifyAll();
  }
}

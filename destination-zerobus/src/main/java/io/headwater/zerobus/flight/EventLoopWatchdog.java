package io.headwater.zerobus.flight;

import io.headwater.core.model.FatalErrors;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * Detects that the client's event loop has stopped working. That is fatal: a thread that spins
 * cannot be ended, and Netty's buffers, which the whole process shares, may be damaged.
 * Thread-safe.
 */
final class EventLoopWatchdog {
  /** Far more than a task takes, even on a box that swaps. */
  private static final Duration STUCK_AFTER = Duration.ofMinutes(2);

  private final Executor loop;
  private final LongSupplier clock;
  private volatile boolean isAsking;
  private long askedNanos;

  EventLoopWatchdog(Executor loop, LongSupplier clock) {
    this.loop = loop;
    this.clock = clock;
  }

  /** Gives the loop a task, or reports it if the last one is long overdue. */
  synchronized void check() {
    if (!isAsking) {
      isAsking = true;
      askedNanos = clock.getAsLong();
      loop.execute(() -> isAsking = false);
    } else if (clock.getAsLong() - askedNanos >= STUCK_AFTER.toNanos()) {
      FatalErrors.report(new IllegalStateException("the Flight client's event loop is stuck"));
    }
  }

  /** No input nests deeply on this loop, so even a stack overflow is a fault. */
  static void caught(Throwable thrown) {
    if (thrown instanceof Error) {
      FatalErrors.report(thrown);
    }
  }
}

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
  /** Far longer than any task takes, even on a machine that swaps. */
  private static final Duration STUCK_AFTER = Duration.ofMinutes(2);

  private final Executor loop;
  private final LongSupplier clock;
  private volatile boolean isAsking;
  private long askedNanos;

  EventLoopWatchdog(Executor loop, LongSupplier clock) {
    this.loop = loop;
    this.clock = clock;
  }

  /** Gives the loop a test task, or reports a fatal error if the last one is long overdue. */
  synchronized void check() {
    if (!isAsking) {
      isAsking = true;
      askedNanos = clock.getAsLong();
      loop.execute(() -> isAsking = false);
    } else if (clock.getAsLong() - askedNanos >= STUCK_AFTER.toNanos()) {
      FatalErrors.report(new IllegalStateException("the Flight client's event loop is stuck"));
    }
  }

  /** Treats any Error as fatal, even a stack overflow, since no input nests deeply on this loop. */
  static void caught(Throwable thrown) {
    if (thrown instanceof Error) {
      FatalErrors.report(thrown);
    }
  }
}

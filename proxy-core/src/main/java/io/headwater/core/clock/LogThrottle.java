package io.headwater.core.clock;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Keeps senders from flooding the log: a few kinds of line, each once a period. Thread-safe. */
public final class LogThrottle {
  private final int maxLines;
  private final long periodNanos;
  private final Set<Object> logged = new HashSet<>();
  private long periodStartNanos = System.nanoTime();

  public LogThrottle(int maxLines, Duration period) {
    this.maxLines = maxLines;
    this.periodNanos = period.toNanos();
  }

  /** Whether to log a line of this kind now. */
  public synchronized boolean allows(Object kind) {
    long nowNanos = System.nanoTime();
    if (nowNanos - periodStartNanos >= periodNanos) {
      periodStartNanos = nowNanos;
      logged.clear();
    }
    return logged.size() < maxLines && logged.add(kind);
  }
}

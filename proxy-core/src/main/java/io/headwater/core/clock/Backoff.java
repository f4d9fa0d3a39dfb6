package io.headwater.core.clock;

import java.time.Duration;
import java.util.Random;

/** Waits that double up to a limit. One thread uses it. */
public final class Backoff {
  private final long maxNanos;
  private final Random random;
  private long ceilingNanos;

  public Backoff(Duration max) {
    this(max, new Random());
  }

  public Backoff(Duration max, Random random) {
    this.maxNanos = max.toNanos();
    this.random = random;
  }

  /** From half of the {@link #doubled} wait to all of it, so a fleet does not retry in step. */
  public Duration next(Duration first) {
    ceilingNanos = doubled(ceilingNanos, first.toNanos(), maxNanos);
    return Duration.ofNanos(random.nextLong(ceilingNanos / 2, ceilingNanos + 1));
  }

  public void reset() {
    ceilingNanos = 0;
  }

  /** The wait that follows another, with no jitter. The first follows a wait of 0. */
  public static long doubled(long lastNanos, long firstNanos, long maxNanos) {
    return Math.min(maxNanos, Math.max(firstNanos, 2 * lastNanos));
  }
}

package io.headwater.core.clock;

import java.time.Duration;
import java.util.Random;

/** Gives retry delays that double up to a limit. Not thread-safe. */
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

  /** A random 50 to 100% of the {@link #doubled} wait, so a fleet does not retry in step. */
  public Duration next(Duration first) {
    ceilingNanos = doubled(ceilingNanos, first.toNanos(), maxNanos);
    return Duration.ofNanos(random.nextLong(ceilingNanos / 2, ceilingNanos + 1));
  }

  public void reset() {
    ceilingNanos = 0;
  }

  /** The wait after {@code lastNanos}, with no jitter. Pass 0 to get the first wait. */
  public static long doubled(long lastNanos, long firstNanos, long maxNanos) {
    return Math.min(maxNanos, Math.max(firstNanos, 2 * lastNanos));
  }
}

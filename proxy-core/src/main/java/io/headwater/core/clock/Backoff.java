package io.headwater.core.clock;

import io.headwater.core.destination.DeliveryFailure;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Waits that double up to a limit, with jitter so that a fleet does not retry in step. */
public final class Backoff {
  private static final Duration FIRST_PASSING = Duration.ofMillis(200);
  private static final Duration FIRST_SETUP = Duration.ofSeconds(2);

  private final long maxNanos;
  private long ceilingNanos;

  public Backoff(Duration max) {
    this.maxNanos = max.toNanos();
  }

  public long nextNanos(DeliveryFailure.Kind kind) {
    return next(kind == DeliveryFailure.Kind.SETUP ? FIRST_SETUP : FIRST_PASSING).toNanos();
  }

  /** Between half of the ceiling and all of it. The ceiling starts at {@code first}. */
  public Duration next(Duration first) {
    ceilingNanos = Math.min(maxNanos, Math.max(first.toNanos(), 2 * ceilingNanos));
    return Duration.ofNanos(
        ThreadLocalRandom.current().nextLong(ceilingNanos / 2, ceilingNanos + 1));
  }

  public void reset() {
    ceilingNanos = 0;
  }
}

package io.headwater.core.forward;

import io.headwater.core.destination.DeliveryFailure;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Waits that double up to a limit, with jitter so that a fleet does not retry in step. */
final class Backoff {
  private static final long FIRST_PASSING_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long FIRST_SETUP_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final long maxNanos;
  private long ceilingNanos;

  Backoff(Duration max) {
    this.maxNanos = max.toNanos();
  }

  long nextNanos(DeliveryFailure.Kind kind) {
    long first = kind == DeliveryFailure.Kind.SETUP ? FIRST_SETUP_NANOS : FIRST_PASSING_NANOS;
    ceilingNanos = Math.min(maxNanos, Math.max(first, 2 * ceilingNanos));
    return ThreadLocalRandom.current().nextLong(ceilingNanos / 2, ceilingNanos + 1);
  }

  void reset() {
    ceilingNanos = 0;
  }
}

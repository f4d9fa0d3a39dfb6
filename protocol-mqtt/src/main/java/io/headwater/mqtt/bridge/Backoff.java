package io.headwater.mqtt.bridge;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Waits that double up to a limit, with jitter so that a fleet does not retry in step. */
final class Backoff {
  private static final long FIRST_MILLIS = 250;

  private final long maxMillis;
  private long ceilingMillis;

  Backoff(Duration max) {
    this.maxMillis = max.toMillis();
  }

  long nextMillis() {
    ceilingMillis = Math.min(maxMillis, Math.max(FIRST_MILLIS, 2 * ceilingMillis));
    return ThreadLocalRandom.current().nextLong(ceilingMillis / 2, ceilingMillis + 1);
  }

  void reset() {
    ceilingMillis = 0;
  }
}

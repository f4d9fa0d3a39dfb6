package io.headwater.app.fleet;

import io.headwater.core.clock.Backoff;
import io.headwater.core.text.Sizes;
import java.time.Duration;
import java.util.Random;

/** The waits between pulls, with jitter so that a fleet does not pull in step. Not thread-safe. */
final class PullSchedule {
  private static final Duration START_SPREAD = Duration.ofSeconds(5);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(10);

  /** More than the handshakes and the tokens of any pull take. */
  private static final long COSTLY_BYTES = 64L * Sizes.KB;

  private static final int COSTLY_PERIODS = 32;

  private final Duration every;
  private final Random random;
  private final Backoff cheap;
  private final Backoff costly;

  PullSchedule(Duration every, Random random) {
    this.every = every;
    this.random = random;
    this.cheap = new Backoff(every.multipliedBy(2), random);
    this.costly = new Backoff(every.multipliedBy(COSTLY_PERIODS), random);
  }

  /** A gateway that has no file cannot route yet, and so does not wait. */
  Duration atStart(boolean hasFile) {
    long spread = Math.min(every.toNanos(), START_SPREAD.toNanos());
    return Duration.ofNanos(hasFile ? random.nextLong(spread) : 0);
  }

  /** From 90% of the period to all of it, so that a change is never later than the period. */
  Duration afterAnswer() {
    cheap.reset();
    costly.reset();
    return every.minusNanos(random.nextLong(every.toNanos() / 10));
  }

  /** No budget holds a pull back, so downloads that keep breaking off must become rare. */
  Duration afterFailure(long spentBytes) {
    return spentBytes > COSTLY_BYTES
        ? costly.next(FIRST_RETRY.multipliedBy(6))
        : cheap.next(FIRST_RETRY);
  }
}

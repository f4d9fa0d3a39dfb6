package io.headwater.core.forward.pacing;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.forward.Lane;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Decides when a lane's sound stream is given up: idle, old, or another table's turn. */
public final class Retirement {
  /** How long a stream is kept while other tables wait for one, when busy and when idle. */
  private static final long BUSY_TURN_NANOS = TimeUnit.SECONDS.toNanos(3);

  private static final long IDLE_TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final long idleNanos;
  private final StreamLifetime streamAge;
  private final StreamPool pool;
  private final DeadlineTimer alarm;

  public Retirement(
      Duration idleTimeout, StreamLifetime streamAge, StreamPool pool, DeadlineTimer alarm) {
    this.idleNanos = idleTimeout.toNanos();
    this.streamAge = streamAge;
    this.pool = pool;
    this.alarm = alarm;
  }

  /** A yes is counted, and may offer the stream to the pool: the lane must then retire it. */
  public boolean claims(Lane lane, SendWindow window, boolean hasUnsent) {
    boolean idle = !hasUnsent && window.isEmpty();
    if (idle && alarm.isDue(window.progressNanos() + idleNanos)) {
      return true;
    }
    if (!idle && window.isEmpty() && !window.hasConfirmed()) {
      // Every stream carries at least one batch, or short turns could starve a table.
      return false;
    }
    if (alarm.isDue(window.openedNanos + streamAge.nanos())) {
      streamAge.replaced();
      return true;
    }
    long turnNanos = idle ? IDLE_TURN_NANOS : BUSY_TURN_NANOS;
    return pool.reclaims(lane, window, () -> alarm.isDue(window.openedNanos + turnNanos));
  }
}

package io.headwater.core.derive;

import io.headwater.core.clock.LogThrottle;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.forward.DeliveryHold;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the status shows of one derived table. The deriving thread writes it, and any may read. */
public final class DerivedTableMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(DerivedTableMonitor.class);

  private final LogThrottle overflowLog = new LogThrottle(1, Duration.ofHours(1));
  private final AtomicLong overflows = new AtomicLong();
  private volatile DerivedTable table;
  private volatile boolean isPaused;
  private volatile int series;
  private volatile long stateBytes;
  private volatile @Nullable DeliveryHold hold;

  DerivedTableMonitor(DerivedTable table) {
    this.table = table;
  }

  public DerivedTable table() {
    return table;
  }

  public boolean isPaused() {
    return isPaused;
  }

  /** A paused table reads no record and closes no window. Any thread may call this. */
  public void setPaused(boolean paused) {
    isPaused = paused;
  }

  /** Why it cannot go on, or null. */
  public @Nullable DeliveryHold hold() {
    return hold;
  }

  /** The open windows, until their rows are saved; or the series that a deadband remembers. */
  public int series() {
    return series;
  }

  public long stateBytes() {
    return stateBytes;
  }

  /** How many windows were closed early, or series forgotten, for want of memory. */
  public long overflows() {
    return overflows.get();
  }

  void setTable(DerivedTable next) {
    table = next;
  }

  void measured(int seriesNow, long bytes) {
    series = seriesNow;
    stateBytes = bytes;
  }

  void overflowed() {
    overflows.incrementAndGet();
    if (overflowLog.allows(LOG)) {
      LOG.warn(
          "A derived table's state is at its limit, so it may make more rows than needed; a larger"
              + " heap and queue raise the limit: table={}",
          table.table());
    }
  }

  void held(DeliveryFailure failure, Instant now) {
    DeliveryHold before = hold;
    if (before == null) {
      LOG.warn("A derived table is held: table={} cause={}", table.table(), failure.detail());
    }
    hold = new DeliveryHold(failure, before == null ? now : before.since());
  }

  void released() {
    if (hold != null) {
      LOG.info("A derived table goes on: table={}", table.table());
      hold = null;
    }
  }
}

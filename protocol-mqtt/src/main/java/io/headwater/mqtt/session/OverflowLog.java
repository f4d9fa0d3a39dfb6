package io.headwater.mqtt.session;

import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs that a bound was reached, at most once a minute however often it happens. */
public final class OverflowLog {
  private static final Logger LOG = LoggerFactory.getLogger(OverflowLog.class);
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final String message;
  private long quietUntilNanos = System.nanoTime();
  private long times;

  public OverflowLog(String message) {
    this.message = message;
  }

  public void report() {
    times++;
    long nowNanos = System.nanoTime();
    if (nowNanos - quietUntilNanos >= 0) {
      quietUntilNanos = nowNanos + QUIET_NANOS;
      LOG.warn("{} (times since the start: {})", message, times);
    }
  }
}

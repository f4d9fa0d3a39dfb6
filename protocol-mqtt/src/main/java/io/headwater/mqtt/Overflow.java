package io.headwater.mqtt;

import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs that a bound was reached, at most once a minute however often it happens. */
final class Overflow {
  private static final Logger LOG = LoggerFactory.getLogger(Overflow.class);
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final String message;
  private long quietUntilNanos = System.nanoTime();
  private long times;

  Overflow(String message) {
    this.message = message;
  }

  void report() {
    times++;
    long nowNanos = System.nanoTime();
    if (nowNanos - quietUntilNanos >= 0) {
      quietUntilNanos = nowNanos + QUIET_NANOS;
      LOG.warn("{} (times since the start: {})", message, times);
    }
  }
}

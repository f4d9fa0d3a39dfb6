package io.headwater.mqtt.session;

import com.google.common.util.concurrent.RateLimiter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs that a bound was reached, at most once a minute however often it happens. */
public final class OverflowLog {
  private static final Logger LOG = LoggerFactory.getLogger(OverflowLog.class);

  private final String message;
  private final RateLimiter onceAMinute = RateLimiter.create(1 / 60.0);
  private long times;

  public OverflowLog(String message) {
    this.message = message;
  }

  public void report() {
    times++;
    if (onceAMinute.tryAcquire()) {
      LOG.warn("{} (times since the start: {})", message, times);
    }
  }
}

package io.headwater.core.forward.context;

import java.time.Duration;

/**
 * The longest waits between two attempts to deliver.
 *
 * @param quick while the link is down, and at the start of any other failure
 * @param withTraffic once the destination has long refused a table whose devices still send
 * @param quiet once it has long refused a table that gets no new records
 */
public record RetryWaits(Duration quick, Duration withTraffic, Duration quiet) {
  /** For a destination where each attempt costs a token and handshakes. */
  public static final RetryWaits OVER_UPLINK =
      new RetryWaits(Duration.ofSeconds(30), Duration.ofMinutes(5), Duration.ofHours(2));

  public static RetryWaits atMost(Duration wait) {
    return new RetryWaits(wait, wait, wait);
  }

  public boolean isFixed() {
    return quiet.equals(quick);
  }
}

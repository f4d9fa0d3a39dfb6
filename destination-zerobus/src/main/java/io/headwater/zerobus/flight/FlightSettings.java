package io.headwater.zerobus.flight;

import io.headwater.core.egress.Egress;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How the Flight service is reached.
 *
 * @param proxy the HTTP proxy to tunnel through, if any
 * @param egress gives the CA certificates and the meter
 */
public record FlightSettings(
    URI endpoint,
    @Nullable URI proxy,
    Egress egress,
    Duration connectTimeout,
    Duration ackTimeout) {

  /**
   * How long a connection may be silent before it is pinged, and a ping may then take. The pacer
   * keeps the link's queue shorter than this, and an open still has time for a new connection.
   */
  long patienceNanos() {
    return Math.min(ackTimeout.toNanos() / 6, connectTimeout.toNanos() / 3);
  }

  /** How long a connection with no calls is kept: until its probes have cost a new one's bytes. */
  long keepUnusedMillis() {
    return ackTimeout.multipliedBy(60).toMillis();
  }

  /** The timeout of a ping. It grows with the time that the connect took, to suit a slow link. */
  long pingTimeoutNanos(long connectNanos) {
    return Math.max(patienceNanos(), Math.min(connectNanos, ackTimeout.toNanos() / 2));
  }
}

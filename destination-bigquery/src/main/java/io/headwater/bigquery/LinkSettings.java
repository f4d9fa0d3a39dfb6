package io.headwater.bigquery;

import io.headwater.core.forward.context.ForwardSettings;
import java.time.Duration;

/**
 * How the link to BigQuery is used.
 *
 * @param connectTimeout how long a request for a schema may take
 * @param ackTimeout how long an answer to rows or to a ping may take
 * @param compresses whether rows are sent with gzip
 */
public record LinkSettings(Duration connectTimeout, Duration ackTimeout, boolean compresses) {
  static LinkSettings of(ForwardSettings forwarding) {
    return new LinkSettings(
        forwarding.connectTimeout(), forwarding.ackTimeout(), forwarding.metered());
  }

  /** When something has timed out, a socket that has been silent this long is taken for dead. */
  Duration deadAfter() {
    return (ackTimeout.compareTo(connectTimeout) < 0 ? ackTimeout : connectTimeout).dividedBy(2);
  }
}

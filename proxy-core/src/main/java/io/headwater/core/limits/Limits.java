package io.headwater.core.limits;

import io.headwater.core.route.decode.PayloadDecoder;
import io.headwater.core.text.Sizes;
import java.time.Duration;

/**
 * The bounds on senders' messages and connections.
 *
 * @param recordBytes one record, and one MQTT payload
 * @param requestBytes one HTTP or Kafka request, after decompression
 * @param nestingDepth levels of JSON objects and arrays in a record
 * @param bufferBytes all that is between the sockets and the disk: the {@link ByteBudget}
 * @param connections open connections on all listeners; more are closed at once
 * @param requestTimeout the time a sender has to finish a message that it has begun
 * @param connectionsPerAddress open connections from one address
 * @param connectTimeout the time a sender has for TLS and for signing in
 */
public record Limits(
    int recordBytes,
    int requestBytes,
    int nestingDepth,
    long bufferBytes,
    int connections,
    Duration requestTimeout,
    int connectionsPerAddress,
    Duration connectTimeout) {
  public static final Limits DEFAULTS =
      new Limits(
          8 * Sizes.MB,
          32 * Sizes.MB,
          128,
          16 * Sizes.MB,
          12_000,
          Duration.ofSeconds(60),
          Integer.MAX_VALUE,
          Duration.ofSeconds(30));

  private static final long MAX_SWEEP_PERIOD_MILLIS = 1000;

  /** How often a listener looks for senders that are past either timeout. */
  public long sweepPeriodMillis() {
    long timeoutMillis = Math.min(requestTimeout.toMillis(), connectTimeout.toMillis());
    return Math.max(1, Math.min(MAX_SWEEP_PERIOD_MILLIS, timeoutMillis / 4));
  }

  public PayloadDecoder decoder() {
    return new PayloadDecoder(recordBytes, requestBytes, nestingDepth);
  }
}

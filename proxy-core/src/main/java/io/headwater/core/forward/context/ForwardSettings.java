package io.headwater.core.forward.context;

import io.headwater.core.text.Sizes;
import java.time.Duration;

/**
 * How records are sent to one destination.
 *
 * @param batchRecords the most records in a batch
 * @param batchBytes the most bytes in a batch, unless one record is larger
 * @param flushPeriod how long a record may wait for its batch to fill
 * @param windowBatches the most unconfirmed batches on a stream
 * @param windowBytes the most unconfirmed bytes on all streams; a stream may always have one batch
 * @param maxStreams the most open streams; further tables take turns
 * @param idleTimeout how long a stream stays open with nothing to send
 * @param maxStreamAge the age at which a stream is drained and replaced, ahead of the server's
 *     timer
 * @param ackTimeout how long a stream may go without an ack while it has batches in flight
 * @param connectTimeout how long a stream may take to open
 * @param retryWaits the longest waits between two attempts
 * @param schemaPeriods how often the schema of a table with traffic or dead letters is read again
 * @param metered whether bytes on the link count for more than delay
 */
public record ForwardSettings(
    int batchRecords,
    int batchBytes,
    Duration flushPeriod,
    int windowBatches,
    long windowBytes,
    int maxStreams,
    Duration idleTimeout,
    Duration maxStreamAge,
    Duration ackTimeout,
    Duration connectTimeout,
    RetryWaits retryWaits,
    SchemaPeriods schemaPeriods,
    DrainSettings draining,
    boolean metered) {
  /** For a destination whose streams, retries and schemas cost no bytes. */
  public static final ForwardSettings DEFAULTS =
      new ForwardSettings(
          5000,
          512 * Sizes.KB,
          Duration.ofMillis(100),
          32,
          8 * Sizes.MB,
          32,
          Duration.ofSeconds(60),
          Duration.ofMinutes(5),
          Duration.ofSeconds(60),
          Duration.ofSeconds(30),
          RetryWaits.atMost(Duration.ofSeconds(30)),
          SchemaPeriods.every(Duration.ofSeconds(60)),
          DrainSettings.STRICT,
          /* metered= */ false);
}

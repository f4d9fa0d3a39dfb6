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
  /** The defaults for a destination whose streams, retries and schemas cost no bytes. */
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

  /**
   * The order and the pace in which a destination gets its records.
   *
   * @param liveFirst whether, after an outage, new records overtake the backlog
   * @param recordsPerSecond a limit on rows sent, resends included; 0 for none
   * @param bytesPerSecond the same for their bytes
   */
  public record DrainSettings(boolean liveFirst, long recordsPerSecond, long bytesPerSecond) {
    static final DrainSettings STRICT = new DrainSettings(false, 0, 0);
  }

  /**
   * The longest waits between two attempts to deliver.
   *
   * @param quick while the link is down, and at the start of any other failure
   * @param withTraffic once the destination has long refused a table whose devices still send
   * @param quiet once it has long refused a table that gets no new records
   */
  public record RetryWaits(Duration quick, Duration withTraffic, Duration quiet) {
    /** The waits for a destination where each attempt costs a token and handshakes. */
    public static final RetryWaits OVER_UPLINK =
        new RetryWaits(Duration.ofSeconds(30), Duration.ofMinutes(5), Duration.ofHours(2));

    public static RetryWaits atMost(Duration wait) {
      return new RetryWaits(wait, wait, wait);
    }

    public boolean isFixed() {
      return quiet.equals(quick);
    }
  }

  /**
   * How long a table's schema is trusted before it is read again.
   *
   * @param shortest for a new stream, for rows that lose a field or leave one to the destination,
   *     and after the first dead letter
   * @param troubled the longest for a table with traffic and with dead letters
   * @param steady for a table whose rows fit
   * @param quiet for the tables with dead letters and no traffic, one of which is read each time
   * @param busyRecords so many new records are worth a read, once the shortest period is over
   */
  public record SchemaPeriods(
      Duration shortest, Duration troubled, Duration steady, Duration quiet, int busyRecords) {
    public static final SchemaPeriods OVER_UPLINK =
        new SchemaPeriods(
            Duration.ofMinutes(1),
            Duration.ofMinutes(3),
            Duration.ofMinutes(10),
            Duration.ofHours(2),
            1000);

    public static final SchemaPeriods METERED =
        new SchemaPeriods(
            Duration.ofMinutes(1),
            Duration.ofMinutes(10),
            Duration.ofHours(1),
            Duration.ofHours(2),
            10_000);

    public static SchemaPeriods every(Duration period) {
      return new SchemaPeriods(period, period, period, period, Integer.MAX_VALUE);
    }

    public boolean isFixed() {
      return quiet.equals(shortest);
    }
  }
}

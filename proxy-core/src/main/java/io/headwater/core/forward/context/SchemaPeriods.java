package io.headwater.core.forward.context;

import java.time.Duration;

/**
 * How long a table's schema is trusted before it is read again.
 *
 * @param shortest for a new stream, for rows that lose a field or leave one to the destination, and
 *     after the first dead letter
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

package io.headwater.core.forward.pacing;

import io.headwater.core.forward.SimulatedSite;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.context.ForwardSettings.RetryWaits;
import io.headwater.core.forward.context.ForwardSettings.SchemaPeriods;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.text.Sizes;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** The real forwarder between an {@link EndlessQueue} and a {@link ModelledCloud}. */
final class ModelledSite {
  private static final Duration TICK = Duration.ofMillis(10);
  private static final int TICKS_A_SECOND = 100;
  private static final double COMPRESSED_SHARE = 0.06;

  /**
   * What a stretch of time showed.
   *
   * @param share the part of the link's capacity that carried new rows
   * @param repeats the part of the rows that arrived on a stream which had been given up
   * @param longestQueue the most that was waiting for the link, in seconds of it
   * @param longestWait the most seconds that a table went without an ack
   */
  record Outcome(
      double share, double repeats, int timeouts, double longestQueue, double longestWait) {}

  private final SimulatedSite site = new SimulatedSite();
  private final SimulatedClock clock = site.clock;
  final ModelledLink link;
  final ModelledCloud cloud;
  final EndlessQueue queue;
  final List<TableName> tables;
  boolean isMetered;

  /** On a fast link a byte of rows stands for many, and the limits on memory shrink to match. */
  private final int weight;

  long memoryBytes = 24L * Sizes.MB;

  private ModelledSite(long bits, int roundTripMillis, int tableCount, boolean isCompressed) {
    weight = isCompressed ? 1 : (int) Math.max(1, bits / 1_000_000);
    link = new ModelledLink(clock, bits, Duration.ofMillis(roundTripMillis));
    cloud = new ModelledCloud(clock, link, isCompressed ? COMPRESSED_SHARE : weight);
    queue = new EndlessQueue(isCompressed ? 4000 : 400);
    tables = IntStream.range(0, tableCount).mapToObj(SimulatedSite::table).toList();
  }

  static ModelledSite json(long bitsASecond, int roundTripMillis, int tables) {
    return new ModelledSite(bitsASecond, roundTripMillis, tables, false);
  }

  static ModelledSite compressed(long bitsASecond, int roundTripMillis, int tables) {
    return new ModelledSite(bitsASecond, roundTripMillis, tables, true);
  }

  /** Gives every table more records than any link carries. */
  ModelledSite withBacklog() {
    tables.forEach(table -> queue.append(table, 1_000_000_000));
    return this;
  }

  /** Starts the forwarder much as on Zerobus's defaults, but replaces streams every 5 minutes. */
  ModelledSite start() {
    return start(ForwardSettings.DEFAULTS.ackTimeout());
  }

  /** The same with another ack timeout, and the other times scaled to match. */
  ModelledSite start(Duration ackTimeout) {
    return start(ackTimeout, ackTimeout.dividedBy(2));
  }

  ModelledSite start(Duration ackTimeout, Duration connectTimeout) {
    ForwardSettings usual = ForwardSettings.DEFAULTS;
    ForwardSettings settings =
        new ForwardSettings(
            usual.batchRecords(),
            usual.batchBytes() / weight,
            usual.flushPeriod(),
            64,
            memoryBytes / weight,
            128,
            ackTimeout.multipliedBy(3),
            ackTimeout.multipliedBy(5),
            ackTimeout,
            connectTimeout,
            RetryWaits.atMost(ackTimeout.dividedBy(2)),
            SchemaPeriods.every(ackTimeout.multipliedBy(15)),
            usual.draining(),
            isMetered);
    site.view = unused -> queue;
    site.start(cloud, settings);
    return this;
  }

  Outcome run(int seconds) {
    double newBefore = cloud.newBytes;
    double repeatedBefore = cloud.repeatedBytes;
    int timeoutsBefore = cloud.timeouts;
    double bytesASecond = Math.max(1, link.bitsASecond / 8.0);
    double mostQueued = 0;
    long longestWaitNanos = 0;
    for (int tick = 1; tick <= seconds * TICKS_A_SECOND; tick++) {
      link.carry(TICK);
      clock.advance(TICK);
      if (tick % 10 == 0) {
        mostQueued = Math.max(mostQueued, link.queuedBytes());
        for (TableName table : tables) {
          long waitNanos = clock.nanos() - cloud.lastAckNanos.getOrDefault(table, 0L);
          longestWaitNanos = Math.max(longestWaitNanos, waitNanos);
        }
      }
    }
    double fresh = cloud.newBytes - newBefore;
    double repeated = cloud.repeatedBytes - repeatedBefore;
    return new Outcome(
        fresh / bytesASecond / seconds,
        repeated / Math.max(1, fresh + repeated),
        cloud.timeouts - timeoutsBefore,
        mostQueued / bytesASecond,
        longestWaitNanos / 1e9);
  }
}

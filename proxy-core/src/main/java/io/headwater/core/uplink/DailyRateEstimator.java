package io.headwater.core.uplink;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.queue.RecordCounts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Estimates the bytes that a destination usually takes in a day, leaving out backlogs and bursts.
 *
 * <p>It keeps the rates of the latest periods. Periods begin short, so that there is a figure soon,
 * and double until they are days.
 */
final class DailyRateEstimator {
  static final long DAY_MICROS = TimeUnit.DAYS.toMicros(1);

  private static final long SHORTEST_PERIOD_MICROS = TimeUnit.SECONDS.toMicros(5);
  private static final int FEWEST_PERIODS = 6;
  private static final int MOST_PERIODS = 14;

  /** A period's rate is capped at this quantile of all periods' rates. */
  private static final double CEILING_QUANTILE = 0.7;

  private final List<Long> bytesADay = new ArrayList<>();
  private long periodMicros;
  private long elapsedMicros;
  private long bytes;
  private long acceptedBefore;
  private long deliveredBefore;

  /** A period lasts at least one flush period, so that every period has a batch. */
  DailyRateEstimator(Duration flushPeriod, RecordCounts counts) {
    long flushMicros = TimeUnit.MICROSECONDS.convert(flushPeriod);
    periodMicros = Math.min(DAY_MICROS, Math.max(SHORTEST_PERIOD_MICROS, flushMicros));
    beginPeriod(counts);
  }

  static DailyRateEstimator read(ByteReader in) {
    DailyRateEstimator rate =
        new DailyRateEstimator(Duration.ofNanos(in.varint() * 1000), RecordCounts.ZERO);
    rate.elapsedMicros = in.varint();
    rate.bytes = in.varint();
    rate.acceptedBefore = in.varint();
    rate.deliveredBefore = in.varint();
    for (int left = in.count(); left > 0; left--) {
      rate.bytesADay.add(in.varint());
    }
    return rate;
  }

  void write(ByteWriter out) {
    out.varint(periodMicros).varint(elapsedMicros).varint(bytes);
    out.varint(acceptedBefore).varint(deliveredBefore).varint(bytesADay.size());
    bytesADay.forEach(out::varint);
  }

  /** Adds bytes and time. A night without power is usual, but weeks count as only one period. */
  void add(long spent, long runMicros, long offMicros) {
    bytes += spent;
    elapsedMicros += runMicros + Math.min(offMicros, periodMicros);
  }

  void endPeriodIfDue(Supplier<RecordCounts> present) {
    if (elapsedMicros < periodMicros) {
      return;
    }
    RecordCounts counts = present.get();
    long accepted = Math.max(0, counts.accepted() - acceptedBefore);
    long delivered = counts.delivered() - deliveredBefore;
    // Deliveries beyond the period's arrivals were a backlog, which will not come again.
    double share = delivered > accepted ? (double) accepted / delivered : 1;
    bytesADay.add((long) (bytes * share * DAY_MICROS / elapsedMicros));
    beginPeriod(counts);
    if (bytesADay.size() > MOST_PERIODS) {
      bytesADay.remove(0);
    } else if (bytesADay.size() == MOST_PERIODS && periodMicros < DAY_MICROS) {
      periodMicros = Math.min(DAY_MICROS, 2 * periodMicros);
      for (int i = 0; i < MOST_PERIODS / 2; i++) {
        long second = bytesADay.remove(i + 1);
        bytesADay.set(i, (bytesADay.get(i) + second) / 2);
      }
    }
  }

  /** The estimate, which is empty until enough periods have passed. */
  OptionalLong bytesADay() {
    if (bytesADay.size() < FEWEST_PERIODS) {
      return OptionalLong.empty();
    }
    List<Long> sorted = bytesADay.stream().sorted().toList();
    long ceiling = sorted.get((int) ((sorted.size() - 1) * CEILING_QUANTILE));
    return OptionalLong.of(
        sorted.stream().mapToLong(rate -> Math.min(rate, ceiling)).sum() / sorted.size());
  }

  private void beginPeriod(RecordCounts counts) {
    elapsedMicros = 0;
    bytes = 0;
    acceptedBefore = counts.accepted();
    deliveredBefore = counts.delivered();
  }
}

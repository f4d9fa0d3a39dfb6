package io.headwater.app.console;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.collect.EvictingQueue;
import io.headwater.core.text.Sizes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * How long the disk lasts with no uplink, and how long a backlog takes to drain, from measurements
 * alone. Thread-safe.
 */
final class Forecast {
  private static final int WINDOW_SECONDS = 15 * 60;
  private static final int SHORTEST_WINDOW_SECONDS = 10;

  /** The queue pushes its heaviest senders back when about this fraction of it is left. */
  private static final int LAST_FRACTION = 16;

  /** The files of a smaller backlog may be mostly write-ahead log, which is not compressed. */
  private static final long MEASURABLE_BACKLOG_BYTES = 64L * Sizes.MB;

  private static final double MEASURABLE_COMPRESSION = 1.5;
  private static final int BUSY_PERIODS_KEPT = 12;

  /** Records that arrived within this many seconds count as in flight, and not as a backlog. */
  private static final int IN_FLIGHT_SECONDS = 5;

  private final Deque<CounterSnapshot> window = new ArrayDeque<>();
  private final Map<String, Queue<BusyPeriod>> busyPeriods = new HashMap<>();

  /** The fastest that each backlog has drained between samples: a lower bound on link speed. */
  private final Map<String, Double> speedLowerBounds = new HashMap<>();

  private OptionalDouble compression = OptionalDouble.empty();

  /** The time between two samples, in which a destination never ran out of records to send. */
  private record BusyPeriod(double seconds, long delivered) {}

  record Outlook(long windowSeconds, DiskOutlook disk, List<CatchUp> catchUp) {}

  /** How long the disk would last. The figures are null unless the state has an estimate. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record DiskOutlook(
      String state,
      @Nullable Long seconds,
      @Nullable Double bytesPerSecond,
      @Nullable Double compression) {}

  /** How long one destination's backlog will take, or how long an hour's outage would. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record CatchUp(
      String destination,
      long queued,
      boolean held,
      @JsonUnwrapped @Nullable Rates rates,
      String state,
      @Nullable Long seconds,
      @Nullable Long secondsPerHourDown) {}

  /** Records a second that the link delivers, and that arrive. */
  record Rates(double speed, boolean mayBeFaster, double arriving) {}

  synchronized void add(CounterSnapshot sample) {
    CounterSnapshot previous = window.peekLast();
    window.addLast(sample);
    while (window.getFirst().seconds() < sample.seconds() - WINDOW_SECONDS) {
      window.removeFirst();
    }
    if (previous != null) {
      sample.destinations().keySet().forEach(name -> measureSpeed(name, previous, sample));
      if (sample.disk().backlogBytes() > previous.disk().backlogBytes()
          && showsCompression(sample)) {
        // Other files on disk lower the ratio, so the highest ratio is nearest the truth.
        compression =
            window.stream().filter(Forecast::showsCompression).mapToDouble(Forecast::ratio).max();
      }
    }
  }

  synchronized Outlook outlook(CounterSnapshot now) {
    CounterSnapshot start = Objects.requireNonNullElse(window.peekFirst(), now);
    return new Outlook(
        Math.round(now.seconds() - start.seconds()),
        disk(start, now),
        now.destinations().keySet().stream().map(name -> catchUp(name, start, now)).toList());
  }

  private void measureSpeed(String name, CounterSnapshot from, CounterSnapshot to) {
    CounterSnapshot.DestinationCounts before = from.destination(name);
    CounterSnapshot.DestinationCounts after = to.destination(name);
    long delivered = after.delivered() - before.delivered();
    // Only a backlog that outlasts the period measures the link, and not the senders' rate.
    if (!before.held() && !after.held() && delivered > 0 && before.queued() > delivered) {
      busyPeriods
          .computeIfAbsent(name, unused -> EvictingQueue.create(BUSY_PERIODS_KEPT))
          .add(new BusyPeriod(to.seconds() - lastProgress(name, from), delivered));
    } else if (before.queued() > 2 * (after.accepted() - before.accepted())
        && delivered >= before.queued()) {
      speedLowerBounds.merge(
          name, delivered / (to.seconds() - lastProgress(name, from)), Math::max);
    }
  }

  /** When the last ack came. On a slow link, one ack covers the work of several periods. */
  private double lastProgress(String name, CounterSnapshot latest) {
    long delivered = latest.destination(name).delivered();
    double since = latest.seconds();
    for (Iterator<CounterSnapshot> back = window.descendingIterator(); back.hasNext(); ) {
      CounterSnapshot sample = back.next();
      CounterSnapshot.DestinationCounts counts = sample.destination(name);
      if (sample.seconds() <= latest.seconds()) {
        if (counts.held() || counts.queued() == 0 || counts.delivered() != delivered) {
          break;
        }
        since = sample.seconds();
      }
    }
    return since;
  }

  private static boolean showsCompression(CounterSnapshot sample) {
    return sample.disk().backlogBytes() >= MEASURABLE_BACKLOG_BYTES
        || ratio(sample) >= MEASURABLE_COMPRESSION;
  }

  private static double ratio(CounterSnapshot sample) {
    return (double) sample.disk().backlogBytes() / Math.max(1, sample.disk().usedBytes());
  }

  private DiskOutlook disk(CounterSnapshot start, CounterSnapshot now) {
    double seconds = now.seconds() - start.seconds();
    long room = now.disk().roomBytes();
    long usable = room - (now.disk().usedBytes() + room) / LAST_FRACTION;
    long written = now.bytesWritten() - start.bytesWritten();
    if (usable <= 0 || seconds < SHORTEST_WINDOW_SECONDS) {
      return new DiskOutlook(usable <= 0 ? "full" : "not_known", null, null, null);
    }
    if (now.recordsIn() == start.recordsIn() || written == 0) {
      return new DiskOutlook("idle", null, null, null);
    }
    double rate = written / seconds;
    // A ratio below 1 means that the files hold more than the backlog; the room allows for that.
    double factor = Math.max(1, compression.orElse(1));
    long lasts = (long) (usable * factor / rate);
    return compression.isPresent()
        ? new DiskOutlook("estimated", lasts, rate, factor)
        : new DiskOutlook("uncompressed", lasts, rate, null);
  }

  private CatchUp catchUp(String name, CounterSnapshot start, CounterSnapshot now) {
    CounterSnapshot.DestinationCounts counts = now.destination(name);
    double seconds = now.seconds() - start.seconds();
    boolean hasRate = seconds >= SHORTEST_WINDOW_SECONDS;
    double arriving =
        hasRate ? (counts.accepted() - start.destination(name).accepted()) / seconds : 0;
    Queue<BusyPeriod> periods = hasRate ? busyPeriods.get(name) : null;
    double speed = periods == null ? speedLowerBounds.getOrDefault(name, 0.0) : speed(periods);
    double gain = speed - arriving;
    boolean isKnown = periods != null || (hasRate && gain > 0);
    Rates rates = isKnown ? new Rates(speed, periods == null, arriving) : null;
    long queued = counts.queued();
    if (queued <= (counts.held() ? 0 : arriving * IN_FLIGHT_SECONDS)) {
      Long perHourDown = gain > 0 && arriving > 0 ? (long) Math.ceil(3600 * arriving / gain) : null;
      return new CatchUp(name, queued, counts.held(), rates, "up_to_date", null, perHourDown);
    }
    if (isKnown && gain > 0) {
      long needed = (long) Math.ceil(queued / gain);
      return new CatchUp(name, queued, counts.held(), rates, "estimated", needed, null);
    }
    String state = isKnown ? "falling_behind" : "not_known";
    return new CatchUp(name, queued, counts.held(), rates, state, null, null);
  }

  private static double speed(Queue<BusyPeriod> periods) {
    return periods.stream().mapToLong(BusyPeriod::delivered).sum()
        / periods.stream().mapToDouble(BusyPeriod::seconds).sum();
  }
}

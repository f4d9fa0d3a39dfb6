package io.headwater.app.console;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.collect.EvictingQueue;
import io.headwater.core.status.DiskForecast;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** How long each backlog takes to drain, from measurements alone. Thread-safe. */
final class Forecast {
  private static final int WINDOW_SECONDS = 15 * 60;
  private static final int SHORTEST_WINDOW_SECONDS = 10;

  private static final int BUSY_PERIODS_KEPT = 12;

  /** Records that arrived within this many seconds count as in flight, and not as a backlog. */
  private static final int IN_FLIGHT_SECONDS = 5;

  private final Deque<CounterSnapshot> window = new ArrayDeque<>();
  private final Map<String, Queue<BusyPeriod>> busyPeriods = new HashMap<>();

  /** The fastest that each backlog has drained between samples: a lower bound on link speed. */
  private final Map<String, Double> speedLowerBounds = new HashMap<>();

  /** The time between two samples, in which a destination never ran out of records to send. */
  private record BusyPeriod(double seconds, long delivered) {}

  record Outlook(long windowSeconds, DiskForecast disk, List<CatchUp> catchUp) {}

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
    }
  }

  synchronized Outlook outlook(CounterSnapshot now, DiskForecast disk) {
    CounterSnapshot start = Objects.requireNonNullElse(window.peekFirst(), now);
    return new Outlook(
        Math.round(now.seconds() - start.seconds()),
        disk,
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

  /**
   * The sample at which a backlog peaked, if it has fallen for longer than it ever did on its way
   * up; or null. What arrived before that peak was a burst, and says nothing of the present rate.
   */
  private @Nullable CounterSnapshot peakOfFallingBacklog(String name, CounterSnapshot now) {
    CounterSnapshot peak = null;
    double longestLull = 0;
    for (CounterSnapshot sample : window) {
      CounterSnapshot.DestinationCounts counts = sample.destination(name);
      if (peak == null || counts.held() || counts.queued() == 0) {
        peak = sample;
        longestLull = 0;
      } else if (counts.queued() >= peak.destination(name).queued()) {
        longestLull = Math.max(longestLull, sample.seconds() - peak.seconds());
        peak = sample;
      }
    }
    boolean isFalling =
        peak != null
            && now.destination(name).queued() < peak.destination(name).queued()
            && now.seconds() - peak.seconds() > longestLull;
    return isFalling ? peak : null;
  }

  private CatchUp catchUp(String name, CounterSnapshot start, CounterSnapshot now) {
    CounterSnapshot.DestinationCounts counts = now.destination(name);
    double seconds = now.seconds() - start.seconds();
    boolean hasRate = seconds >= SHORTEST_WINDOW_SECONDS;
    CounterSnapshot peak = peakOfFallingBacklog(name, now);
    CounterSnapshot from = peak == null ? start : peak;
    double arriving =
        hasRate
            ? (counts.accepted() - from.destination(name).accepted())
                / (now.seconds() - from.seconds())
            : 0;
    Queue<BusyPeriod> periods = hasRate ? busyPeriods.get(name) : null;
    double speed = periods == null ? speedLowerBounds.getOrDefault(name, 0.0) : speed(periods);
    if (hasRate && peak != null && speed <= arriving) {
      // The link has become faster than the busy periods show.
      speed =
          arriving
              + (peak.destination(name).queued() - counts.queued())
                  / (now.seconds() - peak.seconds());
    }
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

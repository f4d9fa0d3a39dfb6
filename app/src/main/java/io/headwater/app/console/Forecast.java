package io.headwater.app.console;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.json.Json;
import io.headwater.core.text.Sizes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;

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
  private static final long TELLING_BACKLOG_BYTES = 64L * Sizes.MB;

  private static final double TELLING_COMPRESSION = 1.5;
  private static final int BUSY_SPELLS_KEPT = 12;

  /** So many seconds' worth of arrivals are on their way, and no backlog. */
  private static final int IN_FLIGHT_SECONDS = 5;

  private final Deque<CounterSnapshot> window = new ArrayDeque<>();
  private final Map<String, Deque<Spell>> busySpells = new HashMap<>();

  /** The fastest that a backlog has gone between two samples, which the link can at least do. */
  private final Map<String, Double> leastSpeeds = new HashMap<>();

  private OptionalDouble compression = OptionalDouble.empty();

  /** The time between two samples, in which a destination never ran out of records to send. */
  private record Spell(double seconds, long delivered) {}

  synchronized void add(CounterSnapshot sample) {
    CounterSnapshot previous = window.peekLast();
    window.addLast(sample);
    while (window.getFirst().seconds() < sample.seconds() - WINDOW_SECONDS) {
      window.removeFirst();
    }
    if (previous != null) {
      sample.destinations().keySet().forEach(name -> measureSpeed(name, previous, sample));
      if (sample.disk().backlogBytes() > previous.disk().backlogBytes() && isTelling(sample)) {
        // Whatever else is on disk lowers the ratio, so the highest is nearest the truth.
        compression =
            window.stream().filter(Forecast::isTelling).mapToDouble(Forecast::ratio).max();
      }
    }
  }

  synchronized ObjectNode toJson(CounterSnapshot now) {
    CounterSnapshot start = Objects.requireNonNullElse(window.peekFirst(), now);
    ObjectNode json = Json.MAPPER.createObjectNode();
    json.put("window_seconds", Math.round(now.seconds() - start.seconds()));
    putDisk(json.putObject("disk"), start, now);
    ArrayNode catchUp = json.putArray("catch_up");
    now.destinations().keySet().forEach(name -> putCatchUp(catchUp.addObject(), name, start, now));
    return json;
  }

  private void measureSpeed(String name, CounterSnapshot from, CounterSnapshot to) {
    CounterSnapshot.DestinationCounts before = from.destination(name);
    CounterSnapshot.DestinationCounts after = to.destination(name);
    long delivered = after.delivered() - before.delivered();
    // Only a backlog that outlasts the spell shows what the link can do, and not what was offered.
    if (!before.held() && !after.held() && delivered > 0 && before.queued() > delivered) {
      Deque<Spell> spells = busySpells.computeIfAbsent(name, unused -> new ArrayDeque<>());
      if (spells.size() == BUSY_SPELLS_KEPT) {
        spells.removeFirst();
      }
      spells.addLast(new Spell(to.seconds() - lastProgress(name, from), delivered));
    } else if (before.queued() > 2 * (after.accepted() - before.accepted())
        && delivered >= before.queued()) {
      leastSpeeds.merge(name, delivered / (to.seconds() - lastProgress(name, from)), Math::max);
    }
  }

  /** On a slow link, the acks of one spell are the work of the ackless spells before it too. */
  private double lastProgress(String name, CounterSnapshot latest) {
    long delivered = latest.destination(name).delivered();
    double since = latest.seconds();
    for (Iterator<CounterSnapshot> back = window.descendingIterator(); back.hasNext(); ) {
      CounterSnapshot sample = back.next();
      CounterSnapshot.DestinationCounts outlet = sample.destination(name);
      if (sample.seconds() <= latest.seconds()) {
        if (outlet.held() || outlet.queued() == 0 || outlet.delivered() != delivered) {
          break;
        }
        since = sample.seconds();
      }
    }
    return since;
  }

  private static boolean isTelling(CounterSnapshot sample) {
    return sample.disk().backlogBytes() >= TELLING_BACKLOG_BYTES
        || ratio(sample) >= TELLING_COMPRESSION;
  }

  private static double ratio(CounterSnapshot sample) {
    return (double) sample.disk().backlogBytes() / Math.max(1, sample.disk().usedBytes());
  }

  private void putDisk(ObjectNode json, CounterSnapshot start, CounterSnapshot now) {
    double seconds = now.seconds() - start.seconds();
    long room = now.disk().roomBytes();
    long usable = room - (now.disk().usedBytes() + room) / LAST_FRACTION;
    long written = now.bytesWritten() - start.bytesWritten();
    if (usable <= 0) {
      json.put("state", "full");
    } else if (seconds < SHORTEST_WINDOW_SECONDS) {
      json.put("state", "not_known");
    } else if (now.recordsIn() == start.recordsIn() || written == 0) {
      json.put("state", "idle");
    } else {
      double rate = written / seconds;
      // Below 1, the files hold something besides the backlog, which the room has allowed for.
      double factor = Math.max(1, compression.orElse(1));
      json.put("state", compression.isPresent() ? "estimated" : "uncompressed")
          .put("seconds", (long) (usable * factor / rate))
          .put("bytes_per_second", rate);
      compression.ifPresent(measured -> json.put("compression", factor));
    }
  }

  private void putCatchUp(
      ObjectNode json, String name, CounterSnapshot start, CounterSnapshot now) {
    CounterSnapshot.DestinationCounts outlet = now.destination(name);
    double seconds = now.seconds() - start.seconds();
    boolean hasRate = seconds >= SHORTEST_WINDOW_SECONDS;
    double arriving =
        hasRate ? (outlet.accepted() - start.destination(name).accepted()) / seconds : 0;
    Deque<Spell> spells = hasRate ? busySpells.get(name) : null;
    double speed = spells == null ? leastSpeeds.getOrDefault(name, 0.0) : speed(spells);
    double gain = speed - arriving;
    json.put("destination", name).put("queued", outlet.queued()).put("held", outlet.held());
    boolean isKnown = spells != null || (hasRate && gain > 0);
    if (isKnown) {
      json.put("speed", speed).put("may_be_faster", spells == null).put("arriving", arriving);
    }
    if (outlet.queued() <= (outlet.held() ? 0 : arriving * IN_FLIGHT_SECONDS)) {
      json.put("state", "up_to_date");
      if (gain > 0 && arriving > 0) {
        json.put("seconds_per_hour_down", (long) Math.ceil(3600 * arriving / gain));
      }
    } else if (!isKnown) {
      json.put("state", "not_known");
    } else if (gain <= 0) {
      json.put("state", "falling_behind");
    } else {
      json.put("state", "estimated").put("seconds", (long) Math.ceil(outlet.queued() / gain));
    }
  }

  private static double speed(Deque<Spell> spells) {
    return spells.stream().mapToLong(Spell::delivered).sum()
        / spells.stream().mapToDouble(Spell::seconds).sum();
  }
}

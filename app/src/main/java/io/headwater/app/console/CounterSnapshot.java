package io.headwater.app.console;

import io.headwater.core.queue.RecordCounts;
import io.headwater.core.status.DestinationStatus;
import io.headwater.core.status.GatewayStatus;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The gateway's counters at one moment.
 *
 * @param seconds by the monotonic clock
 */
record CounterSnapshot(
    double seconds,
    long recordsIn,
    long bytesIn,
    long bytesOut,
    long acks,
    long ackMicros,
    Map<String, DestinationCounts> destinations) {

  /** One destination's counts. It is {@code held} while it is paused or failing. */
  record DestinationCounts(long accepted, long delivered, long queued, boolean held) {}

  static CounterSnapshot of(GatewayStatus status, double seconds) {
    Map<String, DestinationCounts> destinations = new LinkedHashMap<>();
    for (DestinationStatus each : status.destinations()) {
      RecordCounts counts = each.counts();
      boolean held = !each.delivery().health().isDelivering();
      destinations.put(
          each.name(),
          new DestinationCounts(counts.accepted(), counts.delivered(), counts.queued(), held));
    }
    return new CounterSnapshot(
        seconds,
        status.recordsIn(),
        status.bytesIn(),
        status.bytesOut(),
        status.acks(),
        status.ackMicros(),
        destinations);
  }

  /** A destination's counts. Those of a derived table are zero until a reload adds it. */
  DestinationCounts destination(String name) {
    return destinations.getOrDefault(name, new DestinationCounts(0, 0, 0, false));
  }

  long delivered() {
    return destinations.values().stream().mapToLong(DestinationCounts::delivered).sum();
  }

  long queued() {
    return destinations.values().stream().mapToLong(DestinationCounts::queued).sum();
  }
}

package io.headwater.app.console;

import io.headwater.core.queue.RecordCounts;
import io.headwater.core.status.DestinationStatus;
import io.headwater.core.status.GatewayStatus;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * The gateway's counters at one moment.
 *
 * @param seconds by the monotonic clock
 * @param bytesWritten to the queue, before compression
 */
record Sample(
    double seconds,
    long recordsIn,
    long bytesIn,
    long bytesOut,
    long bytesWritten,
    long acks,
    long ackMicros,
    Disk disk,
    Map<String, Outlet> outlets) {

  /** The size of the backlog is before compression. */
  record Disk(long usedBytes, long roomBytes, long backlogBytes) {}

  /**
   * One destination.
   *
   * @param held whether it is paused or in trouble
   */
  record Outlet(long accepted, long delivered, long queued, boolean held) {}

  static Sample of(GatewayStatus status, double seconds) {
    Map<String, Outlet> outlets = new LinkedHashMap<>();
    for (DestinationStatus each : status.destinations()) {
      RecordCounts counts = each.counts();
      boolean held = !each.delivery().health().isDelivering();
      outlets.put(
          each.name(), new Outlet(counts.accepted(), counts.delivered(), counts.queued(), held));
    }
    GatewayStatus.Queue queue = status.queue();
    return new Sample(
        seconds,
        status.recordsIn(),
        status.bytesIn(),
        status.bytesOut(),
        status.bytesWritten(),
        status.acks(),
        status.ackMicros(),
        new Disk(queue.usedBytes(), queue.roomBytes(), queue.backlogBytes()),
        outlets);
  }

  /** A gateway keeps its destinations for as long as it runs. */
  Outlet outlet(String name) {
    return Objects.requireNonNull(outlets.get(name));
  }

  long delivered() {
    return outlets.values().stream().mapToLong(Outlet::delivered).sum();
  }

  long queued() {
    return outlets.values().stream().mapToLong(Outlet::queued).sum();
  }
}

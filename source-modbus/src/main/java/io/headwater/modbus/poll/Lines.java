package io.headwater.modbus.poll;

import io.headwater.core.clock.MachineClock;
import io.headwater.modbus.link.Endpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** A gateway's lines, one for each endpoint. Thread-safe. */
public final class Lines {
  /** A line outlives its sources, so that it knows of their late replies after a reload. */
  private static final Duration KEPT = Duration.ofMinutes(5);

  private final MachineClock clock;
  private final Map<Endpoint, Line> byEndpoint = new HashMap<>();

  public Lines(MachineClock clock) {
    this.clock = clock;
  }

  public synchronized Line at(Endpoint endpoint) {
    byEndpoint.values().removeIf(line -> line.isUnusedFor(KEPT.toNanos()));
    Line line = byEndpoint.computeIfAbsent(endpoint, unused -> new Line(endpoint, clock));
    line.markUsed();
    return line;
  }
}

package io.headwater.core.forward.priority;

import io.headwater.core.model.Priority;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lanes that wait: first in, first out within a priority, while priorities take turns. */
public final class FairLaneQueue {
  private static final int HIGH_BURST_STREAMS = 4;

  private final WeightedFairOrder share = new WeightedFairOrder(HIGH_BURST_STREAMS);

  /** The waiting lanes. A priority with no lanes has no entry. */
  private final Map<Priority, Set<ScheduledLane>> byPriority = new EnumMap<>(Priority.class);

  /** Adds a lane, or moves one whose priority has changed. Returns false if it did neither. */
  public boolean place(ScheduledLane lane) {
    if (byPriority.getOrDefault(lane.priority(), Set.of()).contains(lane)) {
      return false;
    }
    remove(lane);
    return byPriority.computeIfAbsent(lane.priority(), unused -> new LinkedHashSet<>()).add(lane);
  }

  public @Nullable ScheduledLane first() {
    return byPriority.entrySet().stream()
        .min(Map.Entry.comparingByKey(share))
        .map(lanes -> lanes.getValue().iterator().next())
        .orElse(null);
  }

  /** Removes a lane that got its turn. Its priority is charged only if another one waits. */
  public void served(ScheduledLane lane) {
    if (byPriority.size() > 1) {
      share.took(lane.priority(), 1);
    }
    remove(lane);
  }

  public int size() {
    int lanes = 0;
    for (Set<ScheduledLane> ofOnePriority : byPriority.values()) {
      lanes += ofOnePriority.size();
    }
    return lanes;
  }

  public boolean has(Priority priority) {
    return byPriority.containsKey(priority);
  }

  public List<ScheduledLane> lanes() {
    return byPriority.values().stream().flatMap(Set::stream).toList();
  }

  public void remove(ScheduledLane lane) {
    byPriority.values().forEach(lanes -> lanes.remove(lane));
    byPriority.values().removeIf(Set::isEmpty);
  }
}

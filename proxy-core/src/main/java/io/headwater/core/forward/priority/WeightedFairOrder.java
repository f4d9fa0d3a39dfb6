package io.headwater.core.forward.priority;

import io.headwater.core.model.Priority;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;

/**
 * Orders the priorities so that each gets a share by its weight: high 16, normal 4 and low 1. This
 * is start-time fair queueing, so a priority saves up nothing while it is idle.
 */
public final class WeightedFairOrder implements Comparator<Priority> {
  private final double highBurst;

  /** How far each priority's weighted use is ahead of the priority that was served last. */
  private final Map<Priority, Double> leads = new EnumMap<>(Priority.class);

  /** High priority gets {@code highBurst} before weights count, so a few alarms never wait. */
  public WeightedFairOrder(long highBurst) {
    this.highBurst = highBurst / weightOf(Priority.HIGH);
  }

  /** The priority whose turn is next comes first. */
  @Override
  public int compare(Priority one, Priority other) {
    int byTurn = Double.compare(turnOf(one), turnOf(other));
    return byTurn != 0 ? byTurn : other.compareTo(one);
  }

  public void took(Priority priority, long amount) {
    double passed = Math.max(0, turnOf(priority));
    leads.merge(priority, amount / weightOf(priority), Double::sum);
    leads.replaceAll((unused, lead) -> Math.max(0, lead - passed));
  }

  private double turnOf(Priority priority) {
    return leads.getOrDefault(priority, 0.0) - (priority == Priority.HIGH ? highBurst : 0);
  }

  private static double weightOf(Priority priority) {
    return switch (priority) {
      case HIGH -> 16;
      case NORMAL -> 4;
      case LOW -> 1;
    };
  }
}

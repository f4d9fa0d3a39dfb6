package io.headwater.core.forward.priority;

import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.model.Priority;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.PriorityMix;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.TableProgress;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Divides a table's records among its lanes' cursors, so that no two lanes have the same one in
 * flight and high records stay in order.
 *
 * <p>While high records wait behind lower ones, the urgent lane sends them ahead. The front and
 * backlog lanes, which send in order, stop short of the first high record that is not yet saved as
 * delivered. They send high records themselves only if no lower one comes first and the urgent lane
 * is at rest.
 */
public final class PrioritySplit {
  public final LaneCursor front = new LaneCursor(this, /* isUrgent= */ false, Long.MAX_VALUE);
  public final LaneCursor backlog = new LaneCursor(this, /* isUrgent= */ false, 0);
  public final LaneCursor urgent = new LaneCursor(this, /* isUrgent= */ true, Long.MAX_VALUE);

  private final String destination;
  private final RecordQueue queue;
  private final BooleanSupplier isUrgentLaneBusy;

  private Priorities priorities;
  private PriorityMix mix = PriorityMix.ALL_NORMAL;
  private @Nullable TableProgress mixedAt;

  /** No high record waits before this sequence, which spares a search of the queue's ranges. */
  private long highFrom = 1;

  /** The high routes. The set only grows until priorities change, to cover batches in flight. */
  private Set<String> highRoutes = Set.of();

  public PrioritySplit(ForwardContext context, BooleanSupplier isUrgentLaneBusy) {
    this.destination = context.name();
    this.queue = context.queue();
    this.isUrgentLaneBusy = isUrgentLaneBusy;
    this.priorities = queue.priorities();
  }

  Set<String> highRoutes() {
    return highRoutes;
  }

  /** The urgent lane's next range from a sequence on, or null. */
  @Nullable SequenceRange urgentFrom(long from, TableProgress progress) {
    long first = mix.nextHigh(from, progress.settled());
    if (first == PriorityMix.NOWHERE
        || !mix.hasHighBehindLower()
        || !priorities.equals(queue.priorities())) {
      return null;
    }
    long end = Math.min(mix.high().nextMissing(first), progress.settled().nextPresent(first));
    return new SequenceRange(first, end - 1);
  }

  /** The priority of the next records that the front or backlog lane sends from a range. */
  Priority priorityInOrder(long from, long last, TableProgress progress) {
    long high = mix.nextHigh(from, progress.settled());
    return high < mix.firstLower() && high <= last && !isUrgentLaneBusy.getAsBoolean()
        ? Priority.HIGH
        : mix.lower();
  }

  /** The sequence at which the front or backlog lane must stop, at this priority. */
  long endInOrder(long from, Priority priority, TableProgress progress) {
    return priority == Priority.HIGH ? mix.firstLower() : mix.nextHigh(from, progress.settled());
  }

  /** Whether the front or backlog lane has part of this unsettled range in flight or unsaved. */
  boolean isSentInOrder(SequenceRange range) {
    return backlog.hasSent(range, 1) || front.hasSent(range, backlog.last + 1);
  }

  /** Takes in the queue's progress and priorities. Call it before the other methods. */
  void update(TableProgress progress) {
    Priorities latest = queue.priorities();
    // The urgent lane's batches are settled by route, so the routes must hold until they are saved.
    if (!latest.equals(priorities) && !isUrgentLaneBusy.getAsBoolean()) {
      priorities = latest;
      mix = PriorityMix.ALL_NORMAL;
      mixedAt = null;
      highFrom = 1;
      highRoutes = Set.of();
      urgent.restart();
    }
    if (priorities.areAllNormal() || progress.equals(mixedAt)) {
      return;
    }
    PriorityMix found = queue.mix(destination, progress, priorities, highFrom);
    if (found == null) {
      return;
    }
    mix = found;
    mixedAt = progress;
    highFrom = Math.min(mix.nextHigh(1, progress.settled()), progress.lastSequence() + 1);
    if (!highRoutes.containsAll(mix.highRoutes())) {
      Set<String> routes = new HashSet<>(highRoutes);
      routes.addAll(mix.highRoutes());
      highRoutes = Set.copyOf(routes);
    }
  }

  /** The sequence of the newest high-priority record that waits, or 0. */
  long lastHigh() {
    return mix.lastHigh();
  }
}

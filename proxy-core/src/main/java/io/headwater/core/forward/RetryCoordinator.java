package io.headwater.core.forward;

import io.headwater.core.clock.Scheduler;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Lets tables that have long failed take turns to try, so that twenty cost no more than one. */
final class RetryCoordinator {
  /** The tables that share their attempts: by what fails, or because they have no new records. */
  enum Group {
    LINK,
    SERVICE,
    CREDENTIALS,
    QUIET
  }

  private final Scheduler scheduler;
  private final Map<Group, Set<RetrySchedule>> waiting = new EnumMap<>(Group.class);
  private final Map<Group, Long> nextTurnNanos = new EnumMap<>(Group.class);
  private long recoveries;

  RetryCoordinator(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Takes the group's turn, after which the next must wait; or else keeps a place in its line. */
  boolean tryTake(RetrySchedule table, Group group, long waitNanos) {
    Set<RetrySchedule> line = waiting.computeIfAbsent(group, unused -> new LinkedHashSet<>());
    if (!line.contains(table)) {
      leave(table);
      line.add(table);
    }
    long nowNanos = scheduler.nanos();
    if (line.iterator().next() != table
        || nowNanos - nextTurnNanos.getOrDefault(group, nowNanos) < 0) {
      return false;
    }
    nextTurnNanos.put(group, nowNanos + waitNanos);
    return true;
  }

  void leave(RetrySchedule table) {
    waiting.values().forEach(line -> line.remove(table));
  }

  /** A failure that had lasted is over. What mended it may have mended the other tables too. */
  void recovered() {
    recoveries++;
  }

  long recoveries() {
    return recoveries;
  }
}

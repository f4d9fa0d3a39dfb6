package io.headwater.core.forward;

import io.headwater.core.clock.Scheduler;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Lets tables that have long failed take turns to try, so that twenty cost no more than one. */
final class RetryCoordinator {
  /** Groups of tables that share their attempts: by their failure, or by having no traffic. */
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

  /** Takes the group's turn and delays the next one, or else keeps the table's place in line. */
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

  /** Notes that a long failure is over, since its cure may have cured other tables too. */
  void recovered() {
    recoveries++;
  }

  long recoveries() {
    return recoveries;
  }
}

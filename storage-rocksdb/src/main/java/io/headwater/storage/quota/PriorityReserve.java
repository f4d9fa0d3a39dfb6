package io.headwater.storage.quota;

import io.headwater.core.model.Priority;
import io.headwater.core.queue.Priorities;
import io.headwater.core.text.Sizes;
import io.headwater.storage.disk.DiskSpace;

/** The routes' priorities, and the room that is kept for the higher ones. Thread-safe. */
public final class PriorityReserve {
  private static final long MOST_FOR_HIGH_BYTES = 64L * Sizes.MB;

  private final DiskSpace space;
  private volatile Priorities priorities = Priorities.NONE;
  private volatile boolean hasHighRoute;

  public PriorityReserve(DiskSpace space) {
    this.space = space;
  }

  public Priorities priorities() {
    return priorities;
  }

  /** Sets the priorities, and returns whether they changed. */
  public boolean set(Priorities next) {
    if (next.equals(priorities)) {
      return false;
    }
    hasHighRoute = next.has(Priority.HIGH);
    priorities = next;
    return true;
  }

  /**
   * The room that records of a priority may not use. Low records also leave the room at which any
   * device's share can run out, so they are refused before the first normal record is.
   */
  long keptFrom(Priority priority) {
    if (priority == Priority.HIGH || priorities.areAllNormal()) {
      return 0;
    }
    // On a disk that is smaller than the quota, the quota says nothing of the room.
    long part = (space.usedBytes() + Math.max(0, space.roomAfter(0))) / QuotaPolicy.DEVICE_FRACTION;
    long forHigh = hasHighRoute ? Math.min(MOST_FOR_HIGH_BYTES, part) : 0;
    return priority == Priority.LOW ? forHigh + part : forHigh;
  }
}

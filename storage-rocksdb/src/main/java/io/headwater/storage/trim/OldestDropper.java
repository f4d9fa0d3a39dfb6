package io.headwater.storage.trim;

import io.headwater.core.model.Priority;
import io.headwater.core.queue.Change;
import io.headwater.core.text.Sizes;
import io.headwater.storage.commit.Store;
import io.headwater.storage.disk.DiskSpace;
import io.headwater.storage.quota.DropPlanner;
import io.headwater.storage.quota.DropPlanner.Scope;
import io.headwater.storage.quota.QuotaPolicy;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out {@code when_full: drop_oldest}. It runs on the writer's thread, ahead of a commit
 * that lacks room, so senders wait a moment instead of being refused and nothing is dropped early.
 */
public final class OldestDropper {
  private static final Logger LOG = LoggerFactory.getLogger(OldestDropper.class);
  private static final long LARGEST_STEP_BYTES = 2L * Sizes.MB;
  private static final long LOG_PERIOD_NANOS = TimeUnit.HOURS.toNanos(1);

  /** The part of a file that a rewrite must free. It shrinks while drops free nothing. */
  private static final double FIRST_PART = 1.0 / 8;

  private final Store store;
  private final DiskSpace space;
  private final DropPlanner planner;
  private final QueueTrimmer trimmer;
  private final UnaryOperator<List<Change>> extension;
  private final LongSupplier nanoClock;
  private long nextLogNanos;

  public OldestDropper(
      Store store,
      DropPlanner planner,
      QueueTrimmer trimmer,
      UnaryOperator<List<Change>> extension,
      LongSupplier nanoClock) {
    this.store = store;
    this.space = store.space();
    this.planner = planner;
    this.trimmer = trimmer;
    this.extension = extension;
    this.nanoClock = nanoClock;
    this.nextLogNanos = nanoClock.getAsLong();
  }

  public void makeRoomFor(List<List<Change>> writes) throws IOException {
    if (!planner.isOn()) {
      return;
    }
    long bytes = 0;
    Priority highest = Priority.LOW;
    for (List<Change> changes : writes) {
      // Neither moved records, nor the rows that report settled ones, may push out others.
      boolean settles = changes.stream().anyMatch(OldestDropper::settles);
      for (Change change : settles ? List.<Change>of() : changes) {
        Priority priority = priorityOf(change);
        highest = priority.compareTo(highest) > 0 ? priority : highest;
        bytes +=
            change instanceof Change.ReplayDeadLetter gone
                ? -gone.filed().letter().bytes()
                : change.bytes();
      }
    }
    if (bytes > 0 && lacksRoom(bytes, highest)) {
      makeRoom(bytes, highest);
      trimmer.refreshDroppable();
    }
  }

  private void makeRoom(long bytes, Priority priority) throws IOException {
    double part = FIRST_PART;
    while (true) {
      boolean hasFreed = trimmer.freeNow(part);
      if (!lacksRoom(bytes, priority) || !trimmer.canRewrite()) {
        return;
      }
      if (!hasFreed) {
        long room = space.roomBeforeWaiting() - 2 * bytes;
        if (drop(Scope.DESTINATIONS, priority) || (room < 0 && drop(Scope.QUEUE, priority))) {
          part /= Math.sqrt(2);
        } else if (part > 0) {
          part = 0;
        } else {
          return;
        }
      }
    }
  }

  /**
   * Whether records must be dropped for a commit. A destination with {@code drop_oldest} loses its
   * backlog before any sender is pushed back, and pushback begins before the quota is reached.
   */
  private boolean lacksRoom(long bytes, Priority priority) {
    if (space.isDiskTheLimit() || store.isReadOnly()) {
      return false;
    }
    long room = space.roomBeforeWaiting() - 2 * bytes;
    return room < 0
        || (room < space.usedBytes() / QuotaPolicy.DEVICE_FRACTION
            && planner.droppableBytes(Scope.DESTINATIONS, priority) > 0);
  }

  private boolean drop(Scope scope, Priority priority) throws IOException {
    long step = Math.min(LARGEST_STEP_BYTES, space.capacityBytes() / 64);
    List<Change> discards =
        store.holder().call(database -> planner.plan(database, scope, priority, step));
    if (discards.isEmpty()) {
      return false;
    }
    store.commit(List.of(extension.apply(discards)));
    if (nanoClock.getAsLong() - nextLogNanos >= 0) {
      nextLogNanos = nanoClock.getAsLong() + LOG_PERIOD_NANOS;
      LOG.warn("The queue is full, so its oldest records are discarded (when_full: drop_oldest)");
    }
    return true;
  }

  private Priority priorityOf(Change change) {
    if (change instanceof Change.Enqueue enqueue) {
      return planner.priorityOf(enqueue.table(), enqueue.group().envelope().routing().route());
    }
    return change instanceof Change.AddDeadLetter ? Priority.NORMAL : Priority.LOW;
  }

  private static boolean settles(Change change) {
    return change instanceof Change.Deliver
        || change instanceof Change.Discard
        || change instanceof Change.Withdraw
        || change instanceof Change.PurgeDeadLetter;
  }
}

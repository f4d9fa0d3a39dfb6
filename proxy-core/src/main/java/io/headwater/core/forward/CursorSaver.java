package io.headwater.core.forward;

import io.headwater.core.clock.Scheduler;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.text.Sizes;
import io.vertx.core.AsyncResult;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Writes a lane's progress to the queue, one write at a time and until it succeeds. Delivery need
 * not wait for it: progress lost to a crash costs duplicates, not data.
 */
final class CursorSaver {
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int MAX_UNSAVED_CHANGES = 1000;
  private static final long MAX_UNSAVED_BYTES = 512L * Sizes.KB;

  private final RecordQueue queue;
  private final Scheduler scheduler;
  private final Runnable onSaved;
  private final List<Change> unsaved = new ArrayList<>();
  private int writing;

  CursorSaver(RecordQueue queue, Scheduler scheduler, Runnable onSaved) {
    this.queue = queue;
    this.scheduler = scheduler;
    this.onSaved = onSaved;
  }

  void save(Change change) {
    int last = unsaved.size() - 1;
    if (last >= writing
        && unsaved.get(last) instanceof Change.Deliver before
        && change instanceof Change.Deliver next
        && before.range().last() + 1 == next.range().first()
        && before.routes().equals(next.routes())
        && next.rejected().isEmpty()) {
      SequenceRange both = new SequenceRange(before.range().first(), next.range().last());
      unsaved.set(
          last,
          new Change.Deliver(
              before.destination(),
              before.table(),
              both,
              before.others() + next.others(),
              before.rejected(),
              before.routes()));
    } else {
      unsaved.add(change);
    }
    if (writing == 0) {
      write();
    }
  }

  boolean isSaved() {
    return unsaved.isEmpty();
  }

  /** Whether the lane must wait for the disk before it reads more. */
  boolean isFull() {
    return unsaved.size() >= MAX_UNSAVED_CHANGES
        || unsaved.stream().mapToLong(Change::bytes).sum() >= MAX_UNSAVED_BYTES;
  }

  private void write() {
    writing = unsaved.size();
    scheduler.whenDone(queue.write(List.copyOf(unsaved)), this::written);
  }

  private void written(AsyncResult<Long> result) {
    if (result.failed()) {
      scheduler.after(RETRY_NANOS, this::write);
      return;
    }
    unsaved.subList(0, writing).clear();
    writing = 0;
    if (!unsaved.isEmpty()) {
      write();
    }
    onSaved.run();
  }
}

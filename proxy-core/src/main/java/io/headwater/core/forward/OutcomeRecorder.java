package io.headwater.core.forward;

import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Origin;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.Change.Deliver;
import io.headwater.core.queue.Change.Discard;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.text.Sizes;
import io.vertx.core.AsyncResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a lane's answered batches into saved progress, dead letters and counts. It has one write to
 * the queue under way at a time, and repeats it until it succeeds. Delivery need not wait for the
 * write: progress lost to a crash costs duplicates, not data.
 */
final class OutcomeRecorder {
  private static final Logger LOG = LoggerFactory.getLogger(Forwarder.class);
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int MAX_UNSAVED_CHANGES = 1000;
  private static final long MAX_UNSAVED_BYTES = 512L * Sizes.KB;

  private final TableName table;
  private final LaneContext shared;
  private final ForwardContext context;
  private final Runnable onSaved;
  private final List<Change> unsaved = new ArrayList<>();
  private int changesInWrite;

  OutcomeRecorder(TableName table, LaneContext shared, Runnable onSaved) {
    this.table = table;
    this.shared = shared;
    this.context = shared.context();
    this.onSaved = onSaved;
  }

  /** Saves a batch's outcome. If {@code routes} names any, only their records are settled. */
  void record(RowBatch batch, List<RejectedRow> rejected, Set<String> routes) {
    SequenceRange range = batch.range();
    if (batch.lost()) {
      LOG.error(
          "Records are missing from the disk: table={} first={} last={}",
          table,
          range.first(),
          range.last());
      save(new Discard(context.name(), table, range, Discard.UNKNOWN, DiscardReason.DAMAGED_DISK));
      return;
    }
    batch.droppedFields().forEach(this::countDroppedFields);
    List<DeadLetter> letters = new ArrayList<>(batch.unfit());
    for (RejectedRow row : rejected) {
      letters.add(RowBatch.deadLetter(table, batch.records().get(row.index()), row.reason()));
    }
    save(new Deliver(context.name(), table, range, batch.others(), letters, routes));
    shared.observer().settled(batch.sendersBut(rejected), batch.rowBytes(), letters);
  }

  boolean isSaved() {
    return unsaved.isEmpty();
  }

  /** Whether the lane must wait for the disk before it reads more. */
  boolean isFull() {
    return unsaved.size() >= MAX_UNSAVED_CHANGES
        || unsaved.stream().mapToLong(Change::bytes).sum() >= MAX_UNSAVED_BYTES;
  }

  private void countDroppedFields(Origin origin, long fields) {
    shared.droppedFields().merge(table, fields, Long::sum);
    shared.observer().droppedFields(origin, fields);
  }

  private void save(Change change) {
    int last = unsaved.size() - 1;
    if (last >= changesInWrite
        && unsaved.get(last) instanceof Deliver before
        && change instanceof Deliver next
        && before.range().last() + 1 == next.range().first()
        && before.routes().equals(next.routes())
        && next.rejected().isEmpty()) {
      SequenceRange both = new SequenceRange(before.range().first(), next.range().last());
      long others = before.others() + next.others();
      unsaved.set(
          last,
          new Deliver(context.name(), table, both, others, before.rejected(), before.routes()));
    } else {
      unsaved.add(change);
    }
    if (changesInWrite == 0) {
      write();
    }
  }

  private void write() {
    changesInWrite = unsaved.size();
    context.scheduler().whenDone(context.queue().write(List.copyOf(unsaved)), this::written);
  }

  private void written(AsyncResult<Long> result) {
    if (result.failed()) {
      context.scheduler().after(RETRY_NANOS, this::write);
      return;
    }
    unsaved.subList(0, changesInWrite).clear();
    changesInWrite = 0;
    if (!unsaved.isEmpty()) {
      write();
    }
    onSaved.run();
  }
}

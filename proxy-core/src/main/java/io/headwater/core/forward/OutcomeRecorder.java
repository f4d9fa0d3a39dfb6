package io.headwater.core.forward;

import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.SequenceRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a batch that has its answer into saved progress, dead letters and counts. */
final class OutcomeRecorder {
  private static final Logger LOG = LoggerFactory.getLogger(Forwarder.class);

  private final TableName table;
  private final LaneContext shared;
  private final CursorSaver saver;

  OutcomeRecorder(TableName table, LaneContext shared, CursorSaver saver) {
    this.table = table;
    this.shared = shared;
    this.saver = saver;
  }

  /** For a batch that has only these routes' records, if any are named. */
  void record(RowBatch batch, List<RejectedRow> rejected, Set<String> routes) {
    if (batch.lost()) {
      writeOff(batch.range());
      return;
    }
    batch
        .droppedFields()
        .forEach(
            (origin, fields) -> {
              shared.droppedFields().merge(table, fields, Long::sum);
              shared.observer().droppedFields(origin, fields);
            });
    List<DeadLetter> letters = new ArrayList<>(batch.unfit());
    for (RejectedRow row : rejected) {
      letters.add(RowBatch.deadLetter(table, batch.records().get(row.index()), row.reason()));
    }
    saver.save(
        new Change.Deliver(
            shared.context().name(), table, batch.range(), batch.others(), letters, routes));
    shared.observer().settled(batch.sendersBut(rejected), batch.rowBytes(), letters);
  }

  private void writeOff(SequenceRange lost) {
    LOG.error(
        "Records are missing from the disk: table={} first={} last={}",
        table,
        lost.first(),
        lost.last());
    saver.save(
        new Change.Discard(
            shared.context().name(),
            table,
            lost,
            Change.Discard.UNKNOWN,
            DiscardReason.DAMAGED_DISK));
  }
}

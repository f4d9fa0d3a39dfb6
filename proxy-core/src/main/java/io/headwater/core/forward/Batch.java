package io.headwater.core.forward;

import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import java.util.BitSet;
import java.util.List;

/**
 * A stretch of a table's queue, made ready to send.
 *
 * @param range all that the batch settles
 * @param lost whether the disk no longer has the range; there are no rows then
 * @param records the record behind each row
 * @param unfit the records in the range that can never be sent as they are
 * @param memoryBytes what it costs to hold until it is confirmed
 * @param droppedFields the fields that routes dropped from its rows because the table lacks them
 */
record Batch(
    SequenceRange range,
    boolean lost,
    List<Row> rows,
    List<QueuedRecord> records,
    List<DeadLetter> unfit,
    long memoryBytes,
    long droppedFields) {
  /** How many records of the range are for other destinations. */
  long others() {
    return range.size() - rows.size() - unfit.size();
  }

  long rowBytes() {
    return rows.stream().mapToLong(row -> row.json().length).sum();
  }

  /** The records whose rows the destination took. */
  List<QueuedRecord> recordsBut(List<RejectedRow> rejected) {
    if (rejected.isEmpty()) {
      return records;
    }
    BitSet taken = new BitSet();
    taken.set(0, records.size());
    rejected.forEach(row -> taken.clear(row.index()));
    return taken.stream().mapToObj(records::get).toList();
  }

  static DeadLetter deadLetter(TableName table, QueuedRecord record, String reason) {
    return new DeadLetter(
        record.id(),
        record.envelope(),
        table,
        record.sequence(),
        record.payload(),
        DeadLetter.Cause.REJECTED,
        reason);
  }
}

package io.headwater.core.forward.batch;

import io.headwater.core.destination.TableStream.PartialAck;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.DeadLetter.Cause;
import io.headwater.core.model.Origin;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One range of a table's queue, which a lane keeps until the destination has answered for it.
 *
 * @param lost whether the disk no longer has the range; there are no rows then
 * @param records the record behind each row, or none if no row can come back as a dead letter
 * @param unfit the records in the range that can never be sent as they are
 * @param memoryBytes the batch's memory until it is confirmed, the destination's copy included
 * @param droppedFields the fields that routes dropped from its rows because the table lacks them
 */
public record RowBatch(
    SequenceRange range,
    boolean lost,
    int rows,
    long rowBytes,
    List<QueuedRecord> records,
    Set<Sender> senders,
    List<DeadLetter> unfit,
    long memoryBytes,
    Map<Origin, Long> droppedFields) {
  static RowBatch lost(SequenceRange range) {
    return new RowBatch(range, true, 0, 0, List.of(), Set.of(), List.of(), 0, Map.of());
  }

  /** How many records of the range are for other destinations. */
  public long others() {
    return range.size() - rows - unfit.size();
  }

  /** The first part of the oldest batch, if the partial ack confirms such a part; or null. */
  public static @Nullable RowBatch confirmedPart(
      List<RowBatch> unconfirmed, @Nullable PartialAck ack) {
    if (ack == null || unconfirmed.isEmpty()) {
      return null;
    }
    RowBatch oldest = unconfirmed.get(0);
    return ack.firstSequence() >= oldest.range.first() && ack.lastSequence() < oldest.range.last()
        ? oldest.upTo(ack)
        : null;
  }

  /** The confirmed part. Bytes and dropped fields are prorated, as rows keep no counts. */
  private RowBatch upTo(PartialAck ack) {
    Map<Origin, Long> dropped = new HashMap<>(droppedFields);
    dropped.replaceAll((origin, fields) -> fields * ack.rows() / rows);
    SequenceRange part = new SequenceRange(range.first(), ack.lastSequence());
    long bytes = rowBytes * ack.rows() / rows;
    List<DeadLetter> letters =
        unfit.stream().filter(letter -> letter.sequence() <= part.last()).toList();
    return new RowBatch(part, false, ack.rows(), bytes, List.of(), senders, letters, 0, dropped);
  }

  /** The senders of the rows that the destination took. */
  public Set<Sender> sendersBut(List<RejectedRow> rejected) {
    if (rejected.isEmpty()) {
      return senders;
    }
    BitSet taken = new BitSet();
    taken.set(0, rows);
    rejected.forEach(row -> taken.clear(row.index()));
    return taken.stream()
        .mapToObj(index -> records.get(index).envelope().sender())
        .collect(Collectors.toSet());
  }

  public static DeadLetter deadLetter(TableName table, QueuedRecord record, String reason) {
    long sequence = record.sequence();
    return new DeadLetter(
        record.id(), record.envelope(), table, sequence, record.payload(), Cause.REJECTED, reason);
  }
}

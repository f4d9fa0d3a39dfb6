package io.headwater.core.queue;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far one destination is with one table.
 *
 * @param table null for the messages that had no table
 * @param lastSequence the newest durable record, or 0
 * @param settled the sequences that are delivered, dead letters, discarded, or for other
 *     destinations
 * @param discards the discarded count, by reason
 * @param ahead for a route whose records overtook others, the sequence up to which all of them are
 *     delivered or dead letters, though {@code settled} may not have them yet
 */
public record TableProgress(
    @Nullable TableName table,
    long lastSequence,
    SequenceSet settled,
    RecordCounts counts,
    Map<DiscardReason, Long> discards,
    Map<String, Long> ahead) {

  /** Whether the destination is done with a record, in order or ahead of other records. */
  public boolean hasPassed(QueuedRecord record) {
    return settled.contains(record.sequence()) || isAhead(record);
  }

  /** Whether the record's route has overtaken other records, and is done with this record. */
  public boolean isAhead(QueuedRecord record) {
    return !ahead.isEmpty()
        && record.sequence() <= ahead.getOrDefault(record.envelope().routing().route(), 0L);
  }

  /** The oldest record that still waits, or the next one to come. */
  public long cursor() {
    return settled.nextMissing(1);
  }

  /** Whether unsettled records include some that are for other destinations, or went ahead. */
  public boolean hasOthersRecords() {
    return lastSequence - settled.size() > counts.queued();
  }
}

package io.headwater.core.queue;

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
 */
public record Progress(
    @Nullable TableName table,
    long lastSequence,
    SequenceSet settled,
    Counts counts,
    Map<DiscardReason, Long> discards) {

  /** The oldest record that still waits, or the next one to come. */
  public long cursor() {
    return settled.nextMissing(1);
  }

  /** Whether records for other destinations lie among those that it has yet to pass. */
  public boolean hasOthersRecords() {
    return lastSequence - settled.size() > counts.queued();
  }
}

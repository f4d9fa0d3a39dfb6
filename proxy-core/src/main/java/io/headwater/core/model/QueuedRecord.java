package io.headwater.core.model;

import java.util.List;

/**
 * One record, as read from a table's queue.
 *
 * @param sequence its gapless number in that table, from 1
 */
public record QueuedRecord(long sequence, RecordId id, Envelope envelope, byte[] payload) {
  /** The record for an export, marked so that an import feeds no derived table with it again. */
  public QueuedRecord notDerivedAgain() {
    return new QueuedRecord(sequence, id, envelope.toOnly(List.of(Routing.NOT_DERIVED)), payload);
  }
}

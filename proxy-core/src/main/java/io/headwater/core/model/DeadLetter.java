package io.headwater.core.model;

import io.headwater.core.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * A message or record that cannot be delivered as it is, with its original bytes.
 *
 * @param table null if the message had no table
 * @param sequence its number in the table's queue, or 0 if it was never queued
 */
public record DeadLetter(
    RecordId id,
    Envelope envelope,
    @Nullable TableName table,
    long sequence,
    byte[] payload,
    Cause cause,
    String reason) {
  private static final int MAX_REASON_CHARS = 2000;

  /** Why the message or record is a dead letter. The names are stored on disk. */
  public enum Cause {
    UNDECODABLE,
    NO_TABLE,
    /** The payload is one decoded record, which its table refused or its route could not test. */
    REJECTED,
    /** The sender may not write the table. The letter has no table, so a replay checks again. */
    FORBIDDEN,
    TOO_LARGE,
    /** Only a part of the message is kept, so it never becomes a record. */
    CUT
  }

  public DeadLetter {
    reason = Text.shorten(reason, MAX_REASON_CHARS);
  }

  /** The dead letter's size in bytes, roughly. */
  public long bytes() {
    return payload.length + envelope.bytes() + reason.length();
  }
}

package io.headwater.core.model;

/**
 * One record, as read from a table's queue.
 *
 * @param sequence its gapless number in that table, from 1
 */
public record QueuedRecord(long sequence, RecordId id, Envelope envelope, byte[] payload) {}

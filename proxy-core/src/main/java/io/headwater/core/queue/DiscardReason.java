package io.headwater.core.queue;

/** The only ways in which an accepted record ends undelivered. The names are stored on disk. */
public enum DiscardReason {
  /** The queue was full under {@code when_full: drop_new}. */
  QUEUE_FULL,
  /** The record made room for newer ones under {@code when_full: drop_oldest}. */
  OVERWRITTEN,
  /** An operator cleared the backlog. */
  CLEARED,
  /** An operator purged the dead letter. */
  PURGED,
  /** The disk no longer has the record. */
  DAMAGED_DISK
}

package io.headwater.core.queue;

/** The only ways in which an accepted record ends undelivered. The names are stored on disk. */
public enum DiscardReason {
  /** The queue was full under {@code when_full: drop_new}. */
  QUEUE_FULL,
  /** It made room for newer records under {@code when_full: drop_oldest}. */
  OVERWRITTEN,
  /** An operator cleared the backlog. */
  CLEARED,
  /** An operator purged the dead letter. */
  PURGED,
  /** The disk no longer has it. */
  DAMAGED_DISK
}

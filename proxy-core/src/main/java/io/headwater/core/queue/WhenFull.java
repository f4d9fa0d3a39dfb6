package io.headwater.core.queue;

/** What happens to a new record when the queue has no room for it. */
public enum WhenFull {
  /** The record's sender is refused, and can try again. */
  BLOCK,
  /** The record is acknowledged to its sender, and counted as discarded. */
  DROP_NEW,
  /** The queue discards its oldest records. If it can discard none, it acts as {@link #BLOCK}. */
  DROP_OLDEST
}

package io.headwater.core.queue;

/** What happens to a new record when the queue has no room for it. */
public enum WhenFull {
  /** Its sender is refused, and can try again. */
  BLOCK,
  /** Its sender is told success, and it is counted as discarded. */
  DROP_NEW,
  /** The queue discards its oldest records for it. If it has none to give, as {@link #BLOCK}. */
  DROP_OLDEST
}

package io.headwater.app.problems;

import io.headwater.core.queue.DiscardReason;
import io.headwater.core.text.Text;
import java.time.Duration;

/**
 * The records of a table that a destination will never get for one reason, since the start.
 *
 * @param ago the time since the latest was discarded
 */
public record Discard(
    String destination, String table, DiscardReason reason, long records, Duration ago) {

  public String inWords() {
    String why =
        switch (reason) {
          case QUEUE_FULL -> "dropped by drop_new, since the queue was full";
          case OVERWRITTEN -> "overwritten by drop_oldest, to make room for newer ones";
          case CLEARED -> "cleared from the backlog by an operator";
          case PURGED -> "purged from the dead letters by an operator";
          case DAMAGED_DISK -> "lost to damage on the disk";
        };
    return "%s of %s for %s %s %s, the last %s ago."
        .formatted(
            Text.plural(records, "record"),
            table,
            destination,
            records == 1 ? "was" : "were",
            why,
            Text.span(ago));
  }
}

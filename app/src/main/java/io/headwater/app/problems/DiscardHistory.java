package io.headwater.app.problems;

import io.headwater.core.queue.DiscardReason;
import io.headwater.core.status.TableStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Notes when the stored counts of discarded records rise. It forgets a table with the queue. */
final class DiscardHistory {
  private Map<Key, Count> counts = Map.of();
  private boolean hasBaseline;
  private long nowNanos;

  private record Key(String destination, String table, DiscardReason reason) {}

  private record Count(long atStart, long now, long roseNanos) {}

  void update(Observation now) {
    nowNanos = now.nanos();
    Map<Key, Count> next = new HashMap<>();
    for (Observation.Delivery delivery : now.deliveries()) {
      for (TableStatus table : delivery.tables()) {
        // The counts of forgotten tables move to this entry, and are no new loss.
        if (!table.table().equals(TableStatus.IDLE_TABLES)) {
          table.discardedByReason().forEach((reason, count) -> note(table, reason, count, next));
        }
      }
    }
    counts = next;
    hasBaseline = true;
  }

  /** The latest first. */
  List<Discard> all() {
    List<Discard> all = new ArrayList<>();
    counts.forEach(
        (key, count) -> {
          long records = count.now() - count.atStart();
          Duration ago = Duration.ofNanos(nowNanos - count.roseNanos());
          if (records > 0) {
            all.add(new Discard(key.destination(), key.table(), key.reason(), records, ago));
          }
        });
    all.sort(Comparator.comparing(Discard::ago).thenComparing(Discard::table));
    return all;
  }

  private void note(TableStatus table, String reason, long count, Map<Key, Count> next) {
    Key key =
        new Key(
            table.destination(),
            table.table(),
            DiscardReason.valueOf(reason.toUpperCase(Locale.ROOT)));
    Count before = counts.getOrDefault(key, new Count(hasBaseline ? 0 : count, 0, nowNanos));
    next.put(key, count > before.now() ? new Count(before.atStart(), count, nowNanos) : before);
  }
}

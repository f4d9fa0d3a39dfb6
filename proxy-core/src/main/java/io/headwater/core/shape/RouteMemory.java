package io.headwater.core.shape;

import io.headwater.core.model.ByteReader;
import io.headwater.core.model.ByteWriter;
import io.headwater.core.model.Refusal;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletionException;

/**
 * The last definition of each route, in the queue's side state. Beside today's routes it keeps the
 * {@link #MAX_RETIRED} that were removed or adopted most recently. Its methods block.
 */
final class RouteMemory {
  static final int MAX_RETIRED = 1000;

  /** For each route that the config no longer has, a number that grows with each removal. */
  private static final String RETIRED = "routes-retired";

  private final RecordQueue queue;
  private final Set<String> current;

  RouteMemory(RecordQueue queue, Set<String> current) {
    this.queue = queue;
    this.current = current;
  }

  Map<String, byte[]> read() throws IOException {
    return queue.state(Shaper.NAMESPACE);
  }

  /**
   * Stores the definitions that differ from the stored ones, and forgets what is past the bound.
   */
  void save(Map<String, byte[]> definitions) throws IOException {
    Map<String, byte[]> stored = read();
    List<Change> changes = new ArrayList<>();
    definitions.forEach(
        (route, definition) -> {
          if (!Arrays.equals(definition, stored.get(route))) {
            changes.add(new Change.SetState(Shaper.NAMESPACE, route, definition));
          }
        });
    Set<String> retired = new TreeSet<>(stored.keySet());
    retired.addAll(definitions.keySet());
    retired.removeAll(current);
    retire(retired, changes);
    try {
      if (!changes.isEmpty()) {
        queue.write(changes).join();
      }
    } catch (CompletionException e) {
      throw new IOException("the routes cannot be stored: " + Refusal.from(e).reason(), e);
    }
  }

  private void retire(Set<String> retired, List<Change> changes) throws IOException {
    TreeMap<Long, String> byAge = new TreeMap<>();
    Map<String, byte[]> numbered = queue.state(RETIRED);
    numbered.forEach(
        (route, number) -> {
          if (retired.contains(route)) {
            byAge.put(new ByteReader(number).varint(), route);
          } else {
            changes.add(new Change.SetState(RETIRED, route, null));
          }
        });
    for (String route : retired) {
      if (!numbered.containsKey(route)) {
        long number = byAge.isEmpty() ? 0 : byAge.lastKey() + 1;
        byAge.put(number, route);
        changes.add(
            new Change.SetState(RETIRED, route, new ByteWriter(2).varint(number).toArray()));
      }
    }
    while (byAge.size() > MAX_RETIRED) {
      String oldest = byAge.pollFirstEntry().getValue();
      changes.add(new Change.SetState(Shaper.NAMESPACE, oldest, null));
      changes.add(new Change.SetState(RETIRED, oldest, null));
    }
  }
}

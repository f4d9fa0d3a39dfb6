package io.headwater.core.shape;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Refusal;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SideState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionException;

/**
 * The last definition of each route, with a copy in the queue's side state. Beside today's routes
 * it keeps the {@link #MAX_RETIRED} that were removed or adopted most recently. The {@link
 * Shaper}'s lock guards it.
 */
final class StoredRoutes {
  static final int MAX_RETIRED = 1000;

  /** For each route that the config no longer has, a number that grows with each removal. */
  private static final String RETIRED = "routes-retired";

  private final RecordQueue queue;
  private final Map<String, byte[]> definitions;
  private final Map<String, Long> retired = new HashMap<>();
  private boolean isSaved = true;

  /** Loads the stored routes. Blocks. */
  StoredRoutes(RecordQueue queue) throws IOException {
    this.queue = queue;
    this.definitions = new HashMap<>(queue.state(Shaper.NAMESPACE));
    SideState.readEach(
        RETIRED,
        queue.state(RETIRED),
        (route, number) -> retired.put(route, new ByteReader(number).varint()));
  }

  Map<String, byte[]> definitions() {
    return definitions;
  }

  /** Adds definitions, and forgets the oldest retired ones past the bound. Nothing is written. */
  void remember(Map<String, byte[]> added, Set<String> current) {
    definitions.putAll(added);
    retired.keySet().removeIf(route -> current.contains(route) || !definitions.containsKey(route));
    long next = retired.isEmpty() ? 0 : Collections.max(retired.values()) + 1;
    for (String route : new TreeSet<>(definitions.keySet())) {
      if (!current.contains(route) && !retired.containsKey(route)) {
        retired.put(route, next++);
      }
    }
    while (retired.size() > MAX_RETIRED) {
      String oldest = Collections.min(retired.entrySet(), Map.Entry.comparingByValue()).getKey();
      retired.remove(oldest);
      definitions.remove(oldest);
    }
    isSaved = false;
  }

  /** Writes the changes that the store lacks. Blocks, unless everything is saved. */
  void save() throws IOException {
    if (isSaved) {
      return;
    }
    Map<String, byte[]> numbers = new HashMap<>();
    retired.forEach(
        (route, number) -> numbers.put(route, new ByteWriter(2).varint(number).toArray()));
    List<Change> changes = new ArrayList<>();
    addDifferences(Shaper.NAMESPACE, definitions, changes);
    addDifferences(RETIRED, numbers, changes);
    try {
      if (!changes.isEmpty()) {
        queue.write(changes).join();
      }
    } catch (CompletionException e) {
      throw new IOException("the routes cannot be stored: " + Refusal.from(e).reason(), e);
    }
    isSaved = true;
  }

  private void addDifferences(String namespace, Map<String, byte[]> wanted, List<Change> changes)
      throws IOException {
    Map<String, byte[]> stored = queue.state(namespace);
    Set<String> routes = new TreeSet<>(stored.keySet());
    routes.addAll(wanted.keySet());
    for (String route : routes) {
      if (!Arrays.equals(wanted.get(route), stored.get(route))) {
        changes.add(new Change.SetState(namespace, route, wanted.get(route)));
      }
    }
  }
}

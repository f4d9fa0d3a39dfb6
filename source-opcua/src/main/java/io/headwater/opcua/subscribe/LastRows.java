package io.headwater.opcua.subscribe;

import com.google.common.hash.Hashing;
import io.headwater.core.ingest.Intake;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A hash of each node's last row. A server sends its present values again for a new subscription,
 * and some do for each new connection. Such a row is no change if it has the same time, status and
 * value.
 *
 * <p>The hashes of 16 items with neighbouring handles are stored under one key, {@code last/N}, so
 * they add little to a commit in which all have changed.
 */
final class LastRows {
  private static final String KEY = "last/";
  private static final int ITEMS_PER_KEY = 16;

  private final Map<String, Long> hashes = new HashMap<>();
  private final Map<String, Long> handles = new HashMap<>();
  private final Set<Long> unsavedGroups = new HashSet<>();

  void restore(Map<String, byte[]> stored, LongFunction<@Nullable MonitoredItem> items) {
    stored.forEach(
        (key, value) -> {
          if (key.startsWith(KEY)) {
            restoreGroup(Long.parseLong(key.substring(KEY.length())), value, items);
          }
        });
  }

  /** Notes a node's row, and returns whether it differs from the one before. */
  boolean differs(String name, byte[] row) {
    Long hash = Hashing.farmHashFingerprint64().hashBytes(row).asLong();
    if (hash.equals(hashes.put(name, hash))) {
      return false;
    }
    Long handle = handles.get(name);
    if (handle != null) {
      unsavedGroups.add(handle / ITEMS_PER_KEY);
    }
    return true;
  }

  /** Call it when an item is added or removed. Its node keeps its hash. */
  void onItemChanged(MonitoredItem item) {
    handles.put(item.name(), item.handle());
    unsavedGroups.add(item.handle() / ITEMS_PER_KEY);
  }

  void retainOnly(Predicate<String> isWanted) {
    hashes.keySet().removeIf(isWanted.negate());
    handles.keySet().removeIf(isWanted.negate());
  }

  void addTo(Intake intake, String namespace, LongFunction<@Nullable MonitoredItem> items) {
    for (long group : unsavedGroups) {
      ByteBuffer value = ByteBuffer.allocate(ITEMS_PER_KEY * Long.BYTES);
      boolean hasItem = false;
      for (int i = 0; i < ITEMS_PER_KEY; i++) {
        MonitoredItem item = items.apply(group * ITEMS_PER_KEY + i);
        hasItem |= item != null;
        value.putLong(item == null ? 0 : hashes.getOrDefault(item.name(), 0L));
      }
      intake.setState(namespace, KEY + group, hasItem ? value.array() : null);
    }
  }

  void markSaved() {
    unsavedGroups.clear();
  }

  private void restoreGroup(long group, byte[] value, LongFunction<@Nullable MonitoredItem> items) {
    boolean hasItem = false;
    for (int i = 0; i < value.length / Long.BYTES; i++) {
      MonitoredItem item = items.apply(group * ITEMS_PER_KEY + i);
      if (item != null) {
        hasItem = true;
        hashes.put(item.name(), ByteBuffer.wrap(value).getLong(i * Long.BYTES));
        handles.put(item.name(), item.handle());
      }
    }
    if (!hasItem) {
      unsavedGroups.add(group);
    }
  }
}

package io.headwater.core.auth;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A map for each client, all within one bound. The client with the most entries loses one first, so
 * no client can push another below an equal share. Not thread-safe.
 */
public final class PerClientMap<K, V> {
  private final Map<String, Share<K, V>> byClient = new HashMap<>();
  private final TreeSet<Share<K, V>> bySize =
      new TreeSet<>(
          Comparator.<Share<K, V>>comparingInt(share -> share.oldestFirst().size())
              .thenComparing(Share::client));
  private int size;

  /** One entry. The client is empty for anonymous senders, who have one share between them. */
  public record Item<K, V>(String client, K key, V value) {}

  private record Share<K, V>(String client, Map<K, V> oldestFirst) {}

  public int size() {
    return size;
  }

  public @Nullable V get(String client, K key) {
    Share<K, V> share = byClient.get(client);
    return share == null ? null : share.oldestFirst().get(key);
  }

  /** Stores the client's newest entry. The caller keeps the bound, with {@link #evict}. */
  public void put(String client, K key, V value) {
    Share<K, V> share =
        byClient.computeIfAbsent(client, name -> new Share<>(name, new LinkedHashMap<>()));
    bySize.remove(share);
    if (share.oldestFirst().remove(key) == null) {
      size++;
    }
    share.oldestFirst().put(key, value);
    bySize.add(share);
  }

  public @Nullable V remove(String client, K key) {
    Share<K, V> share = byClient.get(client);
    if (share == null || !share.oldestFirst().containsKey(key)) {
      return null;
    }
    bySize.remove(share);
    V value = share.oldestFirst().remove(key);
    size--;
    if (share.oldestFirst().isEmpty()) {
      byClient.remove(client);
    } else {
      bySize.add(share);
    }
    return value;
  }

  /** Removes the oldest entry of the client that has the most. The map must not be empty. */
  public Item<K, V> evict() {
    Share<K, V> largest = bySize.last();
    Map.Entry<K, V> oldest = largest.oldestFirst().entrySet().iterator().next();
    Item<K, V> item = new Item<>(largest.client(), oldest.getKey(), oldest.getValue());
    remove(item.client(), item.key());
    return item;
  }

  public Stream<Item<K, V>> items() {
    return byClient.values().stream()
        .flatMap(
            share ->
                share.oldestFirst().entrySet().stream()
                    .map(entry -> new Item<>(share.client(), entry.getKey(), entry.getValue())));
  }

  public void clear() {
    byClient.clear();
    bySize.clear();
    size = 0;
  }
}

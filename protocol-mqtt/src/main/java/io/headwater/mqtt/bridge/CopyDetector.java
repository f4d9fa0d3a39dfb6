package io.headwater.mqtt.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.Hashing;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Recognises the copies that a broker sends of one message, one for each filter that it matches.
 *
 * <p>A copy has the topic and payload of a recent message, and a subscription identifier that the
 * message has not come with yet. A reading that repeats comes with the same identifier again. The
 * identifier alone would not do: the other filter may be refused, or newer than the backlog.
 */
final class CopyDetector {
  /** The most messages remembered. Past it the oldest is forgotten, and a late copy is stored. */
  private static final int MAX_MESSAGES = 4096;

  private static final int MAX_ID = 268_435_455;

  private final List<SubscriptionFilter> overlapping;

  /** The identifiers that each message has come with, by a hash of its topic and payload. */
  private final Cache<Long, Set<Integer>> recent =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MAX_MESSAGES).build();

  CopyDetector(List<SubscriptionFilter> overlapping) {
    this.overlapping = overlapping;
  }

  /** A filter's identifier, or 0 for none. Stable across runs, as a backlog outlasts its config. */
  int idOf(SubscriptionFilter filter) {
    return overlapping.contains(filter) ? 1 + Math.floorMod(filter.text().hashCode(), MAX_ID) : 0;
  }

  boolean isCopy(ReceivedPublish received) {
    int id = received.subscriptionId();
    if (id == 0) {
      return false;
    }
    List<SubscriptionFilter> matching =
        overlapping.stream().filter(filter -> filter.matches(received.topic())).toList();
    if (matching.size() < 2 || matching.stream().noneMatch(filter -> idOf(filter) == id)) {
      return false;
    }
    long hash =
        Hashing.sipHash24()
            .newHasher()
            .putString(received.topic(), UTF_8)
            .putByte((byte) 0)
            .putBytes(received.message().payload())
            .hash()
            .asLong();
    Set<Integer> ids = recent.getIfPresent(hash);
    if (ids != null && ids.add(id)) {
      return true;
    }
    recent.put(hash, new HashSet<>(List.of(id)));

    return false;
  }
}

package io.headwater.mqtt.session;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;

/**
 * Divides a bound on memory among owners. Each may hold 7/8 of what the others leave. Anonymous
 * senders count as one more owner, and divide their part among their addresses in the same way.
 */
public final class MemoryShares {
  private static final int PARTS = 8;

  private final long maxBytes;
  private final Map<Owner, Long> byOwner = new HashMap<>();
  private long anonymousBytes;
  private long totalBytes;

  public MemoryShares(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** The bytes that an owner may add to those it holds. */
  public static long roomWithin(long freeBytes, long heldBytes) {
    return freeBytes - (freeBytes + heldBytes) / PARTS;
  }

  /** Changes a count, and forgets it at zero. */
  public static <K> void add(Map<K, Long> counts, K key, long change) {
    if (change != 0 && counts.merge(key, change, Long::sum) == 0) {
      counts.remove(key);
    }
  }

  public long room(Owner owner) {
    long free = maxBytes - totalBytes;
    return roomWithin(
        owner.isAnonymous() ? roomWithin(free, anonymousBytes) : free,
        byOwner.getOrDefault(owner, 0L));
  }

  public void charge(Owner owner, long change) {
    add(byOwner, owner, change);
    totalBytes += change;
    if (owner.isAnonymous()) {
      anonymousBytes += change;
    }
  }

  boolean isOverdrawn() {
    return totalBytes > maxBytes;
  }

  /** The owner that holds most. There must be one. */
  Owner largest() {
    Comparator<Map.Entry<Owner, Long>> withItsKind =
        Comparator.comparingLong(
            entry -> entry.getKey().isAnonymous() ? anonymousBytes : entry.getValue());
    return Collections.max(byOwner.entrySet(), withItsKind.thenComparing(Map.Entry::getValue))
        .getKey();
  }

  /**
   * The party that memory is charged to: a client, or an anonymous sender's address. Never a client
   * id, since anybody can make those up.
   */
  public record Owner(String client, String address) {
    boolean isAnonymous() {
      return client.isEmpty();
    }
  }
}

package io.headwater.core.access;

import java.util.HashMap;
import java.util.Map;

/** Counts the open connections of all listeners, in all and by address. Thread-safe. */
public final class Seats {
  private final int max;
  private final int maxPerAddress;
  private final Map<String, Integer> byAddress = new HashMap<>();
  private int taken;

  public Seats(int max, int maxPerAddress) {
    this.max = max;
    this.maxPerAddress = maxPerAddress;
  }

  /**
   * Takes a seat for a new connection. If there is none, close it, and do not call {@link #leave}.
   */
  public synchronized boolean tryTake(String address) {
    if (taken >= max || byAddress.getOrDefault(address, 0) >= maxPerAddress) {
      return false;
    }
    taken++;
    byAddress.merge(address, 1, Integer::sum);
    return true;
  }

  public synchronized void leave(String address) {
    taken--;
    byAddress.computeIfPresent(address, (unused, count) -> count == 1 ? null : count - 1);
  }

  public synchronized int taken() {
    return taken;
  }
}

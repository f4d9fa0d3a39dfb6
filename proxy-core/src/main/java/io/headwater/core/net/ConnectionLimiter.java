package io.headwater.core.net;

import java.util.HashMap;
import java.util.Map;

/** Counts the open connections of all listeners, in all and by address. Thread-safe. */
public final class ConnectionLimiter {
  private final int max;
  private final int maxPerAddress;
  private final Map<String, Integer> byAddress = new HashMap<>();
  private int openConnections;

  public ConnectionLimiter(int max, int maxPerAddress) {
    this.max = max;
    this.maxPerAddress = maxPerAddress;
  }

  /**
   * Takes a seat for a new connection. If there is none, close it, and do not call {@link
   * #release}.
   */
  public synchronized boolean tryAcquire(String address) {
    if (openConnections >= max || byAddress.getOrDefault(address, 0) >= maxPerAddress) {
      return false;
    }
    openConnections++;
    byAddress.merge(address, 1, Integer::sum);
    return true;
  }

  /** Which limit has turned a connection from this address away. */
  public synchronized String whyRefused(String address) {
    return maxPerAddress < max && byAddress.getOrDefault(address, 0) >= maxPerAddress
        ? "this address has its limit of "
            + maxPerAddress
            + " connections (limits.connections_per_address)"
        : "the gateway has its limit of " + max + " connections (limits.connections)";
  }

  public synchronized void release(String address) {
    openConnections--;
    byAddress.computeIfPresent(address, (unused, count) -> count == 1 ? null : count - 1);
  }

  public synchronized int openConnections() {
    return openConnections;
  }
}

package io.headwater.core.net;

import io.netty.channel.Channel;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Bounds the open connections of all listeners, in all and for each address. Thread-safe. */
public final class ConnectionLimiter {
  private final int max;
  private final int maxPerAddress;
  private final Map<String, Integer> byAddress = new HashMap<>();
  private int open;

  public ConnectionLimiter(int max, int maxPerAddress) {
    this.max = max;
    this.maxPerAddress = maxPerAddress;
  }

  /**
   * Counts a new socket until it closes. Past a limit, it tells {@code onRefused} which one, closes
   * the socket and returns false.
   */
  public boolean admit(Channel channel, Consumer<String> onRefused) {
    String address = Channels.peerAddress(channel);
    if (!tryAcquire(address)) {
      onRefused.accept(whyRefused(address));
      Channels.abort(channel);
      return false;
    }
    channel.closeFuture().addListener(closed -> release(address));
    return true;
  }

  public synchronized int openConnections() {
    return open;
  }

  public synchronized boolean tryAcquire(String address) {
    if (open >= max || byAddress.getOrDefault(address, 0) >= maxPerAddress) {
      return false;
    }
    open++;
    byAddress.merge(address, 1, Integer::sum);
    return true;
  }

  public synchronized void release(String address) {
    open--;
    byAddress.computeIfPresent(address, (unused, count) -> count == 1 ? null : count - 1);
  }

  public synchronized String whyRefused(String address) {
    return maxPerAddress < max && byAddress.getOrDefault(address, 0) >= maxPerAddress
        ? "this address has its limit of "
            + maxPerAddress
            + " connections (limits.connections_per_address)"
        : "the gateway has its limit of " + max + " connections (limits.connections)";
  }
}

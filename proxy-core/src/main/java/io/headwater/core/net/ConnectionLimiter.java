package io.headwater.core.net;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.netty.channel.Channel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Bounds the open connections of all listeners, in all and for each address. Thread-safe. */
public final class ConnectionLimiter {
  private final int max;
  private final int maxPerAddress;
  private final Multiset<String> addresses = HashMultiset.create();

  public ConnectionLimiter(int max, int maxPerAddress) {
    this.max = max;
    this.maxPerAddress = maxPerAddress;
  }

  /**
   * Counts a new socket until it closes. Past a limit, this tells {@code onRefused} which limit,
   * closes the socket and returns false.
   */
  public boolean admit(Channel channel, Consumer<String> onRefused) {
    String address = Channels.peerAddress(channel);
    String whyNot = acquire(address);
    if (whyNot != null) {
      onRefused.accept(whyNot);
      Channels.abort(channel);
      return false;
    }
    channel.closeFuture().addListener(closed -> release(address));
    return true;
  }

  public synchronized int openConnections() {
    return addresses.size();
  }

  /** Counts a connection and returns null, or else returns the limit that has been reached. */
  private synchronized @Nullable String acquire(String address) {
    if (maxPerAddress < max && addresses.count(address) >= maxPerAddress) {
      return "this address has its limit of %s connections (limits.connections_per_address)"
          .formatted(maxPerAddress);
    }
    if (addresses.size() >= max) {
      return "the gateway has its limit of " + max + " connections (limits.connections)";
    }
    addresses.add(address);
    return null;
  }

  private synchronized void release(String address) {
    addresses.remove(address);
  }
}

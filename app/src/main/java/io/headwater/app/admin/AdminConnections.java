package io.headwater.app.admin;

import io.headwater.core.model.Address;
import io.headwater.core.net.Channels;
import io.netty.channel.Channel;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the admin listener's connections, from before TLS. At the bound, the one that has been
 * idle longest gives way, so idle sockets cannot shut out a probe or a command. The listener's
 * event loop owns it.
 */
final class AdminConnections {
  /** So that one remote address does not close the connections of all others. */
  private static final int FRACTION_FOR_ONE_ADDRESS = 4;

  private final int max;

  /** In the order of their last requests. This machine's own have a bound of their own. */
  private final Map<Channel, Use> local = new LinkedHashMap<>();

  private final Map<Channel, Use> remote = new LinkedHashMap<>();

  private record Use(String address, @Nullable HttpServerResponse latest) {
    boolean isIdle() {
      return latest == null || latest.ended();
    }
  }

  AdminConnections(int max) {
    this.max = max;
  }

  /** Returns false if it has closed the connection, since all the others are busy. */
  boolean admit(Channel connection) {
    String address = Channels.peerAddress(connection);
    boolean isLocal = new Address(address, 0).isLoopback();
    Map<Channel, Use> open = isLocal ? local : remote;
    boolean hasRoom =
        (isLocal
                || makeRoom(
                    open, use -> use.address().equals(address), max / FRACTION_FOR_ONE_ADDRESS))
            && makeRoom(open, use -> true, max);
    if (hasRoom) {
      open.put(connection, new Use(address, null));
      connection.closeFuture().addListener(closed -> open.remove(connection));
    } else {
      Channels.abort(connection);
    }
    return hasRoom;
  }

  /** The request's connection is busy until it is answered. */
  void onRequest(Channel connection, HttpServerRequest request) {
    Map<Channel, Use> open = local.containsKey(connection) ? local : remote;
    Use before = open.remove(connection);
    if (before != null) {
      open.put(connection, new Use(before.address(), request.response()));
    }
  }

  private static boolean makeRoom(Map<Channel, Use> open, Predicate<Use> among, int bound) {
    if (open.values().stream().filter(among).count() < bound) {
      return true;
    }
    Optional<Channel> idle =
        open.entrySet().stream()
            .filter(entry -> among.test(entry.getValue()) && entry.getValue().isIdle())
            .map(Map.Entry::getKey)
            .findFirst();
    idle.ifPresent(open::remove);
    idle.ifPresent(Channels::abort);
    return idle.isPresent();
  }
}

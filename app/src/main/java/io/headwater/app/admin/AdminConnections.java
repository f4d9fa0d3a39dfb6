package io.headwater.app.admin;

import io.headwater.core.model.Address;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.impl.ConnectionBase;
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
  /** So that one stranger does not close the connections of all others. */
  private static final int FRACTION_FOR_ONE_ADDRESS = 4;

  private final int max;

  /** In the order of their last requests. This machine's own have a bound of their own. */
  private final Map<HttpConnection, Use> local = new LinkedHashMap<>();

  private final Map<HttpConnection, Use> remote = new LinkedHashMap<>();

  private record Use(String address, @Nullable HttpServerResponse latest) {
    boolean isIdle() {
      return latest == null || latest.ended();
    }
  }

  AdminConnections(int max) {
    this.max = max;
  }

  /** Returns false if it has closed the connection, since all the others are busy. */
  boolean admit(HttpConnection connection) {
    String address = connection.remoteAddress().hostAddress();
    boolean isLocal = new Address(address, 0).isLoopback();
    Map<HttpConnection, Use> open = isLocal ? local : remote;
    boolean hasRoom =
        (isLocal
                || makeRoom(
                    open, use -> use.address().equals(address), max / FRACTION_FOR_ONE_ADDRESS))
            && makeRoom(open, use -> true, max);
    if (hasRoom) {
      open.put(connection, new Use(address, null));
      connection.closeHandler(closed -> open.remove(connection));
    } else {
      abort(connection);
    }
    return hasRoom;
  }

  /** The request's connection is busy until it is answered. */
  void onRequest(HttpServerRequest request) {
    Map<HttpConnection, Use> open = local.containsKey(request.connection()) ? local : remote;
    Use before = open.remove(request.connection());
    if (before != null) {
      open.put(request.connection(), new Use(before.address(), request.response()));
    }
  }

  private static boolean makeRoom(Map<HttpConnection, Use> open, Predicate<Use> among, int bound) {
    if (open.values().stream().filter(among).count() < bound) {
      return true;
    }
    Optional<HttpConnection> idle =
        open.entrySet().stream()
            .filter(entry -> among.test(entry.getValue()) && entry.getValue().isIdle())
            .map(Map.Entry::getKey)
            .findFirst();
    idle.ifPresent(open::remove);
    idle.ifPresent(AdminConnections::abort);
    return idle.isPresent();
  }

  /** Past every handler, since TLS and unsent bytes would keep the descriptor for a while. */
  private static void abort(HttpConnection connection) {
    ((ConnectionBase) connection)
        .channel()
        .pipeline()
        .firstContext()
        .close()
        .addListener(closed -> {});
  }
}

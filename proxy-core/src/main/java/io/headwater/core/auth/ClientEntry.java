package io.headwater.core.auth;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One version of a listed client. Changing the client ends the entry and its connections. */
final class ClientEntry {
  final Client client;
  final TableGrant tables;
  final Principal principal;

  /** The checks of the client's slow password hash in progress, by the attempt's quick hash. */
  final Map<String, CompletableFuture<Boolean>> checks = new HashMap<>();

  /** A quick, keyed hash of the client's password, once a sign-in has proved the password. */
  volatile byte @Nullable [] verifiedHash;

  private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
  private volatile boolean ended;

  ClientEntry(Client client) {
    this.client = client;
    this.tables = new TableGrant(client.tables());
    this.principal = new Principal(this, TableGrant.ALL);
  }

  boolean isEnded() {
    return ended;
  }

  Runnable watch(Runnable onEnd) {
    watchers.add(onEnd);
    if (ended && watchers.remove(onEnd)) {
      onEnd.run();
    }
    return () -> watchers.remove(onEnd);
  }

  void end() {
    ended = true;
    for (Runnable watcher : List.copyOf(watchers)) {
      if (watchers.remove(watcher)) {
        watcher.run();
      }
    }
  }
}

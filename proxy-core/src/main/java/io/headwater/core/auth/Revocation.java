package io.headwater.core.auth;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells connections, once, that what they signed in with is no longer good. Thread-safe. */
final class Revocation {
  private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
  private volatile boolean isRevoked;

  boolean isRevoked() {
    return isRevoked;
  }

  int watchers() {
    return watchers.size();
  }

  /** Returns the task that stops the watching. */
  Runnable watch(Runnable onRevoked) {
    watchers.add(onRevoked);
    if (isRevoked && watchers.remove(onRevoked)) {
      onRevoked.run();
    }
    return () -> watchers.remove(onRevoked);
  }

  void revoke() {
    isRevoked = true;
    for (Runnable watcher : List.copyOf(watchers)) {
      if (watchers.remove(watcher)) {
        watcher.run();
      }
    }
  }
}

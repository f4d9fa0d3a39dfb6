package io.headwater.mqtt;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Bounds all sessions together, and times those that are offline: their wills and their expiry.
 *
 * <p>A session may hold no more than is still free in its owner's {@link Shares share}. When
 * offline sessions pass their bound, the owner with the most loses the one that has been away
 * longest.
 */
final class Sessions {
  /** HiveMQ's objects and ours. While a client is connected, the connection limit bounds these. */
  private static final int OFFLINE_OVERHEAD_BYTES = 640;

  private final EventLoop loop;
  private final HiveMq hiveMq;
  private final Wills wills;
  private final Shares shares;
  private final Shares offlineShares;
  private final Map<String, Session> byId = new HashMap<>();
  private final Map<String, Offline> offline = new LinkedHashMap<>();
  private final Overflow full =
      new Overflow(
          "MQTT sessions are at their memory limit: a CONNECT, SUBSCRIBE or QoS 2 message was"
              + " refused");
  private final Overflow tooManyOffline =
      new Overflow("Offline MQTT sessions are at their memory limit: the oldest was ended");
  private long subscriptions;

  private record Offline(
      Session session, long bytes, List<ScheduledFuture<?>> timers, Runnable unwatch) {}

  Sessions(EventLoop loop, HiveMq hiveMq, Wills wills, BrokerLimits limits) {
    this.loop = loop;
    this.hiveMq = hiveMq;
    this.wills = wills;
    this.shares = new Shares(limits.sessionBytes());
    this.offlineShares = new Shares(limits.offlineSessionBytes());
  }

  /** The session, online or offline, that a connection would take over. */
  @Nullable Session find(Identity identity) {
    return byId.get(identity.sessionId());
  }

  /** That of a session's latest connection, or null if there is no such session. */
  @Nullable Identity identityOf(String sessionId) {
    Session session = byId.get(sessionId);
    return session == null ? null : session.identity();
  }

  /** Begins or resumes a session, as HiveMQ has just told the client. */
  Session connect(Identity identity, boolean resumed, @Nullable Will will, long connectCost) {
    Session session = removeOffline(identity.sessionId());
    if (session != null && !resumed) {
      end(session);
    }
    if (session == null || !resumed) {
      session = new Session(identity, this);
      byId.put(identity.sessionId(), session);
    }
    session.connected(identity, will, connectCost);
    return session;
  }

  void disconnect(Session session, @Nullable Long expirySeconds) {
    if (expirySeconds == null || expirySeconds == 0) {
      end(session);
      return;
    }
    Identity identity = session.identity();
    String sessionId = identity.sessionId();
    List<ScheduledFuture<?>> timers = new ArrayList<>(2);
    timers.add(loop.schedule(() -> expire(sessionId), expirySeconds, TimeUnit.SECONDS));
    Will will = session.will();
    if (will != null && will.delaySeconds() > 0) {
      timers.add(loop.schedule(() -> fireWill(session), will.delaySeconds(), TimeUnit.SECONDS));
    } else {
      fireWill(session);
    }
    Offline entry =
        new Offline(
            session,
            session.bytes() + OFFLINE_OVERHEAD_BYTES,
            timers,
            identity
                .principal()
                .whenRevoked(() -> Sockets.later(loop, () -> expireIfRevoked(sessionId))));
    offline.put(sessionId, entry);
    offlineShares.charge(identity.owner(), entry.bytes());
    evictOldest();
  }

  boolean hasSubscriptions() {
    return subscriptions > 0;
  }

  /** Whether one session may grow to this size. */
  boolean admits(Owner owner, long sessionBytes) {
    boolean fits = sessionBytes <= shares.room(owner);
    if (!fits) {
      full.report();
    }
    return fits;
  }

  void charge(Owner owner, long change) {
    shares.charge(owner, change);
  }

  void countSubscriptions(int change) {
    subscriptions += change;
  }

  private void evictOldest() {
    while (offlineShares.isOverdrawn()) {
      Owner largest = offlineShares.largest();
      Optional<String> oldest =
          offline.values().stream()
              .map(entry -> entry.session().identity())
              .filter(identity -> identity.owner().equals(largest))
              .map(Identity::sessionId)
              .filter(id -> !hiveMq.isConnected(id))
              .findFirst();
      if (oldest.isEmpty()) {
        return;
      }
      tooManyOffline.report();
      expire(oldest.get());
    }
  }

  private void expireIfRevoked(String sessionId) {
    Offline entry = offline.get(sessionId);
    if (entry != null && !entry.session().identity().principal().isValid()) {
      expire(sessionId);
    }
  }

  private void expire(String sessionId) {
    Session session = hiveMq.isConnected(sessionId) ? null : removeOffline(sessionId);
    if (session != null) {
      hiveMq.forget(sessionId);
      end(session);
    }
  }

  private @Nullable Session removeOffline(String sessionId) {
    Offline entry = offline.remove(sessionId);
    if (entry == null) {
      return null;
    }
    offlineShares.charge(entry.session().identity().owner(), -entry.bytes());
    entry.unwatch().run();
    entry.timers().forEach(timer -> timer.cancel(false));
    return entry.session();
  }

  private void end(Session session) {
    fireWill(session);
    byId.remove(session.identity().sessionId(), session);
    session.end();
  }

  private void fireWill(Session session) {
    Will will = session.will();
    if (will != null) {
      session.cancelWill();
      wills.fire(session.identity(), will);
    }
  }
}

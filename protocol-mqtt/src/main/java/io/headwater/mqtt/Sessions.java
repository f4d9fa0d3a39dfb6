package io.headwater.mqtt;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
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
 * <p>A session may hold no more than is still free, so none can take the room of the others. When
 * offline sessions pass their share, the one that has been away longest ends.
 */
final class Sessions {
  /** HiveMQ's objects and ours. While a client is connected, the connection limit bounds these. */
  private static final int OFFLINE_OVERHEAD_BYTES = 640;

  private final EventLoop loop;
  private final HiveMq hiveMq;
  private final Wills wills;
  private final BrokerLimits limits;
  private final Map<String, Offline> offline = new LinkedHashMap<>();
  private final Overflow full =
      new Overflow(
          "MQTT sessions are at their memory limit: a CONNECT, SUBSCRIBE or QoS 2 message was"
              + " refused");
  private final Overflow tooManyOffline =
      new Overflow("Offline MQTT sessions are at their memory limit: the oldest was ended");
  private long bytes;
  private long offlineBytes;
  private long subscriptions;

  private record Offline(Session session, long bytes, List<ScheduledFuture<?>> timers) {}

  Sessions(EventLoop loop, HiveMq hiveMq, Wills wills, BrokerLimits limits) {
    this.loop = loop;
    this.hiveMq = hiveMq;
    this.wills = wills;
    this.limits = limits;
  }

  boolean admitsConnect(int packetBytes) {
    return admits(connectCost(packetBytes));
  }

  /** Begins or resumes a session, as HiveMQ has just told the client. */
  Session connect(String clientId, boolean resumed, @Nullable Will will, int packetBytes) {
    Session session = removeOffline(clientId);
    if (session != null && !resumed) {
      end(session);
    }
    if (session == null || !resumed) {
      session = new Session(clientId, this);
    }
    session.connected(will, connectCost(packetBytes));
    return session;
  }

  void disconnect(Session session, @Nullable Long expirySeconds) {
    if (expirySeconds == null || expirySeconds == 0) {
      end(session);
      return;
    }
    String clientId = session.clientId();
    List<ScheduledFuture<?>> timers = new ArrayList<>(2);
    timers.add(loop.schedule(() -> expire(clientId), expirySeconds, TimeUnit.SECONDS));
    Will will = session.will();
    if (will != null && will.delaySeconds() > 0) {
      timers.add(loop.schedule(() -> fireWill(session), will.delaySeconds(), TimeUnit.SECONDS));
    } else {
      fireWill(session);
    }
    Offline entry = new Offline(session, session.bytes() + OFFLINE_OVERHEAD_BYTES, timers);
    offline.put(clientId, entry);
    offlineBytes += entry.bytes();
    evictOldest();
  }

  boolean hasSubscriptions() {
    return subscriptions > 0;
  }

  /** Whether one session may grow to this size. */
  boolean admits(long sessionBytes) {
    boolean fits = sessionBytes <= limits.sessionBytes() - bytes;
    if (!fits) {
      full.report();
    }
    return fits;
  }

  void charge(long change) {
    bytes += change;
  }

  void countSubscriptions(int change) {
    subscriptions += change;
  }

  /** The client id, user name, properties and will all stay in memory, as text. */
  private static long connectCost(int packetBytes) {
    return 2L * packetBytes;
  }

  private void evictOldest() {
    while (offlineBytes > limits.offlineSessionBytes()) {
      Optional<String> oldest =
          offline.keySet().stream().filter(id -> !hiveMq.isConnected(id)).findFirst();
      if (oldest.isEmpty()) {
        return;
      }
      tooManyOffline.report();
      expire(oldest.get());
    }
  }

  private void expire(String clientId) {
    Session session = hiveMq.isConnected(clientId) ? null : removeOffline(clientId);
    if (session != null) {
      hiveMq.forget(clientId);
      end(session);
    }
  }

  private @Nullable Session removeOffline(String clientId) {
    Offline entry = offline.remove(clientId);
    if (entry == null) {
      return null;
    }
    offlineBytes -= entry.bytes();
    entry.timers().forEach(timer -> timer.cancel(false));
    return entry.session();
  }

  private void end(Session session) {
    fireWill(session);
    session.end();
  }

  private void fireWill(Session session) {
    Will will = session.will();
    if (will != null) {
      session.cancelWill();
      wills.fire(session.clientId(), will);
    }
  }
}

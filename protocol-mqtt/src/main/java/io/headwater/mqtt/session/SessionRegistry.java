package io.headwater.mqtt.session;

import com.hivemq.mqtt.message.publish.PUBLISH;
import io.headwater.core.ingest.Ingest;
import io.headwater.mqtt.session.MemoryShares.Owner;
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
 * <p>A session may hold no more than is still free in its owner's {@link MemoryShares share}. When
 * offline sessions pass their bound, the owner with the most loses the one that has been away
 * longest.
 */
public final class SessionRegistry {
  /** The memory of an offline session's objects. The connection limit bounds those online. */
  private static final int OFFLINE_OVERHEAD_BYTES = 640;

  private final EventLoop loop;
  private final Broker broker;
  private final Ingest ingest;
  private final MemoryShares shares;
  private final MemoryShares offlineShares;
  private final Map<String, MqttSession> byId = new HashMap<>();
  private final Map<String, Offline> offline = new LinkedHashMap<>();
  private final OverflowLog full =
      new OverflowLog(
          "MQTT sessions are at their memory limit: a CONNECT, SUBSCRIBE or QoS 2 message was"
              + " refused");
  private final OverflowLog tooManyOffline =
      new OverflowLog("Offline MQTT sessions are at their memory limit: the oldest was ended");
  private long subscriptions;

  /** What sessions need of HiveMQ. */
  public interface Broker {
    /** True from just before the CONNACK, when HiveMQ has settled whether the session resumes. */
    boolean isConnected(String sessionId);

    /** Ends the session of a client that is offline. */
    void forget(String sessionId);

    /** Retains a message if it asks for that, and queues it for subscribers. Waits for none. */
    void relay(PUBLISH message, ClientIdentity sender);
  }

  private record Offline(
      MqttSession session, long bytes, List<ScheduledFuture<?>> timers, Runnable unwatch) {}

  public SessionRegistry(EventLoop loop, Broker broker, Ingest ingest, BrokerLimits limits) {
    this.loop = loop;
    this.broker = broker;
    this.ingest = ingest;
    this.shares = new MemoryShares(limits.sessionBytes());
    this.offlineShares = new MemoryShares(limits.offlineSessionBytes());
  }

  /** The session with this id, online or offline. */
  public @Nullable MqttSession find(String sessionId) {
    return byId.get(sessionId);
  }

  /** Begins or resumes a session, as HiveMQ has just told the client. */
  public MqttSession connect(
      ClientIdentity identity, boolean resumed, @Nullable LastWill will, long connectCost) {
    MqttSession session = removeOffline(identity.sessionId());
    if (session != null && !resumed) {
      end(session);
    }
    if (session == null || !resumed) {
      session = new MqttSession(identity, this);
      byId.put(identity.sessionId(), session);
    }
    session.connected(identity, will, connectCost);
    return session;
  }

  public void disconnect(MqttSession session, @Nullable Long expirySeconds) {
    if (expirySeconds == null || expirySeconds == 0) {
      end(session);
      return;
    }
    ClientIdentity identity = session.identity();
    String sessionId = identity.sessionId();
    List<ScheduledFuture<?>> timers = new ArrayList<>(2);
    timers.add(loop.schedule(() -> expire(sessionId), expirySeconds, TimeUnit.SECONDS));
    LastWill will = session.will();
    if (will != null && will.delaySeconds() > 0) {
      timers.add(loop.schedule(() -> fireWill(session), will.delaySeconds(), TimeUnit.SECONDS));
    } else {
      fireWill(session);
    }
    Runnable onRevoked = () -> LoopTasks.later(loop, () -> expireIfRevoked(sessionId));
    Runnable unwatch = identity.principal().whenRevoked(onRevoked);
    Offline entry = new Offline(session, session.bytes() + OFFLINE_OVERHEAD_BYTES, timers, unwatch);
    offline.put(sessionId, entry);
    offlineShares.charge(identity.owner(), entry.bytes());
    evictOldest();
  }

  public boolean hasSubscriptions() {
    return subscriptions > 0;
  }

  /** Whether one session may grow to this size. */
  public boolean admits(Owner owner, long sessionBytes) {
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
              .map(ClientIdentity::sessionId)
              .filter(id -> !broker.isConnected(id))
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
    MqttSession session = broker.isConnected(sessionId) ? null : removeOffline(sessionId);
    if (session != null) {
      broker.forget(sessionId);
      end(session);
    }
  }

  private @Nullable MqttSession removeOffline(String sessionId) {
    Offline entry = offline.remove(sessionId);
    if (entry == null) {
      return null;
    }
    offlineShares.charge(entry.session().identity().owner(), -entry.bytes());
    entry.unwatch().run();
    entry.timers().forEach(timer -> timer.cancel(false));
    return entry.session();
  }

  private void end(MqttSession session) {
    fireWill(session);
    byId.remove(session.identity().sessionId(), session);
    session.end();
  }

  private void fireWill(MqttSession session) {
    LastWill will = session.will();
    if (will != null) {
      session.cancelWill();
      will.fire(session.identity(), ingest, broker);
    }
  }
}

package io.headwater.mqtt.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.mqtt.message.publish.PUBLISH;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A client id's state beyond one connection: its filters, will and QoS 2 ids, and their cost. */
public final class MqttSession {
  private static final int UNRELEASED_BYTES = 40;

  private final SessionRegistry registry;
  private final Set<String> filters = new HashSet<>(0);

  /** QoS 2 messages that are stored and wait for their PUBREL: a checksum for each packet id. */
  private @Nullable IntObjectMap<Integer> unreleased;

  private ClientIdentity identity;
  private @Nullable LastWill will;
  private long connectCost;
  private long bytes;

  MqttSession(ClientIdentity identity, SessionRegistry registry) {
    this.identity = identity;
    this.registry = registry;
  }

  /** The identity of the session's latest connection. */
  public ClientIdentity identity() {
    return identity;
  }

  long bytes() {
    return bytes;
  }

  void connected(ClientIdentity next, @Nullable LastWill newWill, long newConnectCost) {
    registry.charge(identity.owner(), -bytes);
    registry.charge(next.owner(), bytes);
    identity = next;
    will = newWill;
    charge(newConnectCost - connectCost);
    connectCost = newConnectCost;
  }

  /** Whether its subscriptions and their waiting messages may pass to a new connection. */
  public boolean mayResume(Predicate<String> isFilterAllowed) {
    return identity.principal().isValid() && filters.stream().allMatch(isFilterAllowed);
  }

  @Nullable LastWill will() {
    return will;
  }

  public void cancelWill() {
    will = null;
  }

  /** Keeps the will out of the queue. It still goes to subscribers. */
  public void skipStoringWill() {
    if (will != null) {
      will = new LastWill(will.message(), false);
    }
  }

  /** Adds a filter, and says whether there was room for it. */
  public boolean subscribe(String filter) {
    if (filters.contains(filter)) {
      return true;
    }
    long cost = TopicCost.bytes(filter);
    if (!registry.admits(identity.owner(), bytes + cost)) {
      return false;
    }
    filters.add(filter);
    registry.countSubscriptions(1);
    charge(cost);
    return true;
  }

  public void unsubscribe(Collection<String> unwanted) {
    for (String filter : unwanted) {
      if (filters.remove(filter)) {
        registry.countSubscriptions(-1);
        charge(-TopicCost.bytes(filter));
      }
    }
  }

  /**
   * Whether this very message is stored already. The packet id alone does not tell: a device that
   * restarts resumes its session and uses the same ids for new messages.
   */
  public boolean isUnreleased(PUBLISH message) {
    Integer known = unreleased == null ? null : unreleased.get(message.getPacketIdentifier());
    return known != null && known == checksum(message);
  }

  public boolean hasRoomForUnreleased() {
    return registry.admits(identity.owner(), bytes + UNRELEASED_BYTES);
  }

  public void addUnreleased(PUBLISH message) {
    if (unreleased == null) {
      unreleased = new IntObjectHashMap<>();
    }
    if (unreleased.put(message.getPacketIdentifier(), Integer.valueOf(checksum(message))) == null) {
      charge(UNRELEASED_BYTES);
    }
  }

  public void release(int packetId) {
    if (unreleased != null && unreleased.remove(packetId) != null) {
      charge(-UNRELEASED_BYTES);
      if (unreleased.isEmpty()) {
        // The map never shrinks by itself.
        unreleased = null;
      }
    }
  }

  /** Gives back all that the session was charged. */
  void end() {
    registry.countSubscriptions(-filters.size());
    filters.clear();
    unreleased = null;
    charge(-bytes);
  }

  private void charge(long change) {
    bytes += change;
    registry.charge(identity.owner(), change);
  }

  private static int checksum(PUBLISH message) {
    CRC32C checksum = new CRC32C();
    checksum.update(message.getTopic().getBytes(UTF_8));
    checksum.update(0);
    if (message.getPayload() != null) {
      checksum.update(message.getPayload());
    }
    return (int) checksum.getValue();
  }
}

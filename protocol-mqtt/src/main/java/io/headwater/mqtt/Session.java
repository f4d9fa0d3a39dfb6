package io.headwater.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.mqtt.message.publish.PUBLISH;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** What the gate keeps for a client id beyond one connection, and what all of that costs. */
final class Session {
  private static final int UNRELEASED_BYTES = 40;

  private final Sessions all;
  private final Set<String> filters = new HashSet<>(0);

  /** QoS 2 messages that are stored and wait for their PUBREL: a checksum for each packet id. */
  private @Nullable IntObjectMap<Integer> unreleased;

  private Identity identity;
  private @Nullable Will will;
  private long connectCost;
  private long bytes;

  Session(Identity identity, Sessions all) {
    this.identity = identity;
    this.all = all;
  }

  /** That of its latest connection. */
  Identity identity() {
    return identity;
  }

  long bytes() {
    return bytes;
  }

  void connected(Identity next, @Nullable Will newWill, long newConnectCost) {
    all.charge(identity.owner(), -bytes);
    all.charge(next.owner(), bytes);
    identity = next;
    will = newWill;
    charge(newConnectCost - connectCost);
    connectCost = newConnectCost;
  }

  /** Whether its subscriptions, and the messages that wait for them, may pass to a connection. */
  boolean mayPassTo(Identity next) {
    return identity.principal().isValid()
        && filters.stream().allMatch(filter -> Readers.maySubscribe(next, filter));
  }

  @Nullable Will will() {
    return will;
  }

  void cancelWill() {
    will = null;
  }

  /** The will still goes to subscribers, but is no record. */
  void excuseWill() {
    if (will != null) {
      will = new Will(will.message(), false);
    }
  }

  /** Adds a filter, and says whether there was room for it. */
  boolean subscribe(String filter) {
    if (filters.contains(filter)) {
      return true;
    }
    long cost = TopicCost.bytes(filter);
    if (!all.admits(identity.owner(), bytes + cost)) {
      return false;
    }
    filters.add(filter);
    all.countSubscriptions(1);
    charge(cost);
    return true;
  }

  void unsubscribe(Collection<String> unwanted) {
    for (String filter : unwanted) {
      if (filters.remove(filter)) {
        all.countSubscriptions(-1);
        charge(-TopicCost.bytes(filter));
      }
    }
  }

  /**
   * Whether this very message is stored already. The packet id alone does not tell: a device that
   * restarts resumes its session and uses the same ids for new messages.
   */
  boolean isUnreleased(PUBLISH message) {
    Integer known = unreleased == null ? null : unreleased.get(message.getPacketIdentifier());
    return known != null && known == checksum(message);
  }

  boolean hasRoomForUnreleased() {
    return all.admits(identity.owner(), bytes + UNRELEASED_BYTES);
  }

  void addUnreleased(PUBLISH message) {
    if (unreleased == null) {
      unreleased = new IntObjectHashMap<>();
    }
    if (unreleased.put(message.getPacketIdentifier(), Integer.valueOf(checksum(message))) == null) {
      charge(UNRELEASED_BYTES);
    }
  }

  void release(int packetId) {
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
    all.countSubscriptions(-filters.size());
    filters.clear();
    unreleased = null;
    charge(-bytes);
  }

  private void charge(long change) {
    bytes += change;
    all.charge(identity.owner(), change);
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

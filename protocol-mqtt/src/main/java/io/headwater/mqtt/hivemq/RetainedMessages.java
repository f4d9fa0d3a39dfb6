package io.headwater.mqtt.hivemq;

import com.codahale.metrics.MetricRegistry;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.subscribe.Topic;
import com.hivemq.persistence.RetainedMessage;
import com.hivemq.persistence.local.memory.RetainedMessageMemoryLocalPersistence;
import io.headwater.mqtt.session.ClientIdentity;
import io.headwater.mqtt.session.MemoryShares;
import io.headwater.mqtt.session.MemoryShares.Owner;
import io.headwater.mqtt.session.OverflowLog;
import io.headwater.mqtt.session.TopicCost;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * HiveMQ's retained messages, with a bound that their senders share. A message that does not fit is
 * not retained, and the topic's older one is removed, since it is no longer true.
 */
final class RetainedMessages extends RetainedMessageMemoryLocalPersistence {
  /** HiveMQ lists all the topics that a wildcard matches, and then sends them a few at a time. */
  private static final int MAX_LISTED_TOPICS = 100_000;

  private static final int BUCKET = 0;
  private static final Owner GATEWAY = new Owner("$gateway", "");

  private final MemoryShares shares;
  private final Map<String, Cost> costs = new HashMap<>();
  private final OverflowLog full =
      new OverflowLog(
          "An MQTT message was not retained: retained messages are at their memory limit, or its"
              + " topic has too many levels");
  private final OverflowLog tooManyListed =
      new OverflowLog(
          "Too many retained MQTT messages were asked for at once: a subscription got none");
  private long listedTopics;

  private record Cost(@Nullable ClientIdentity sender, long bytes) {}

  RetainedMessages(long maxBytes) {
    super(new MetricRegistry());
    this.shares = new MemoryShares(maxBytes);
  }

  /** Retains a message, or with an empty one clears its topic. The gateway's has no sender. */
  void replace(PUBLISH packet, @Nullable ClientIdentity sender) {
    String topic = packet.getTopic();
    remove(topic, BUCKET);
    if (packet.getPayload().length == 0) {
      return;
    }
    RetainedMessage message = new RetainedMessage(packet, packet.getMessageExpiryInterval());
    // HiveMQ's estimate leaves the payload out.
    long cost =
        message.getEstimatedSizeInMemory()
            + (long) packet.getPayload().length
            + TopicCost.bytes(topic)
            + (sender == null ? 0 : sender.bytes());
    if (cost > shares.room(ownerOf(sender)) || TopicCost.isTooDeep(topic)) {
      full.report();
      return;
    }
    costs.put(topic, new Cost(sender, cost));
    shares.charge(ownerOf(sender), cost);
    put(message, topic, BUCKET);
  }

  /** Counts a listed topic as fetched, and says whether the subscriber may read its message. */
  boolean claim(String sessionId, Topic topic, SubscriptionPolicy policy) {
    listedTopics = Math.max(0, listedTopics - 1);
    Cost cost = costs.get(topic.getTopic());
    return cost != null
        && policy.mayReceive(sessionId, topic.isNoLocal(), topic.getTopic(), cost.sender());
  }

  @Override
  public void remove(String topic, int bucket) {
    Cost cost = costs.remove(topic);
    if (cost != null) {
      shares.charge(ownerOf(cost.sender()), -cost.bytes());
      super.remove(topic, bucket);
    }
  }

  @Override
  public Set<String> getAllTopics(String filter, int bucket) {
    if (listedTopics > MAX_LISTED_TOPICS) {
      tooManyListed.report();
      return Set.of();
    }
    Set<String> topics = new HashSet<>(super.getAllTopics(filter, bucket));
    if (!filter.startsWith("$")) {
      topics.removeIf(topic -> topic.startsWith("$"));
    }
    listedTopics += topics.size();
    return topics;
  }

  @Override
  public void cleanUp(int bucket) {
    // The lists of clients that left are never fetched.
    listedTopics = 0;
    List<String> expired =
        costs.keySet().stream().filter(topic -> get(topic, bucket) == null).toList();
    expired.forEach(topic -> remove(topic, bucket));
  }

  private static Owner ownerOf(@Nullable ClientIdentity sender) {
    return sender == null ? GATEWAY : sender.owner();
  }
}

package io.headwater.mqtt;

import com.codahale.metrics.MetricRegistry;
import com.hivemq.persistence.RetainedMessage;
import com.hivemq.persistence.local.memory.RetainedMessageMemoryLocalPersistence;
import java.util.HashMap;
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

  private final Shares shares;
  private final Map<String, Cost> costs = new HashMap<>();
  private final Overflow full =
      new Overflow(
          "An MQTT message was not retained: retained messages are at their memory limit, or its"
              + " topic has too many levels");
  private final Overflow tooManyListed =
      new Overflow(
          "Too many retained MQTT messages were asked for at once: a subscription got none");
  private Owner sender = new Owner("", "");
  private long listedTopics;

  private record Cost(Owner owner, long bytes) {}

  RetainedMessages(long maxBytes) {
    super(new MetricRegistry());
    this.shares = new Shares(maxBytes);
  }

  /** HiveMQ does not say whose message it retains, but does so as soon as it is given one. */
  void chargeNextTo(Owner owner) {
    sender = owner;
  }

  @Override
  public void put(RetainedMessage message, String topic, int bucket) {
    // HiveMQ's estimate leaves the payload out.
    long cost =
        message.getEstimatedSizeInMemory()
            + (long) message.getMessage().length
            + TopicCost.bytes(topic);
    remove(topic, bucket);
    if (cost > shares.room(sender) || TopicCost.isTooDeep(topic)) {
      full.report();
      return;
    }
    costs.put(topic, new Cost(sender, cost));
    shares.charge(sender, cost);
    super.put(message, topic, bucket);
  }

  @Override
  public void remove(String topic, int bucket) {
    Cost cost = costs.remove(topic);
    if (cost != null) {
      shares.charge(cost.owner(), -cost.bytes());
      super.remove(topic, bucket);
    }
  }

  @Override
  public Set<String> getAllTopics(String filter, int bucket) {
    if (listedTopics > MAX_LISTED_TOPICS) {
      tooManyListed.report();
      return Set.of();
    }
    Set<String> topics = super.getAllTopics(filter, bucket);
    listedTopics += topics.size();
    return topics;
  }

  @Override
  public @Nullable RetainedMessage get(String topic, int bucket) {
    listedTopics = Math.max(0, listedTopics - 1);
    return super.get(topic, bucket);
  }

  @Override
  public void cleanUp(int bucket) {
    // The lists of clients that left are never fetched.
    listedTopics = 0;
    List<String> expired =
        costs.keySet().stream().filter(topic -> get(topic, bucket) == null).toList();
    expired.forEach(topic -> remove(topic, bucket));
  }
}

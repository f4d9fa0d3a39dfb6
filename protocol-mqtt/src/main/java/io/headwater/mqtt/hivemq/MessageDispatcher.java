package io.headwater.mqtt.hivemq;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.inject.Inject;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.services.PublishDistributor;
import com.hivemq.mqtt.topic.SubscriberWithIdentifiers;
import com.hivemq.mqtt.topic.tree.LocalTopicTree;
import com.hivemq.mqtt.topic.tree.TopicSubscribers;
import com.hivemq.persistence.util.FutureUtils;
import io.headwater.mqtt.session.ClientIdentity;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Retains a message and queues it for the subscribers that may read it. HiveMQ's own service would
 * give it to every subscription that matches, and lets {@code #} match a {@code $} topic.
 */
record MessageDispatcher(
    LocalTopicTree subscriptions,
    PublishDistributor distributor,
    RetainedMessages retained,
    SubscriptionPolicy policy) {
  private static final ExecutorService AT_ONCE = MoreExecutors.newDirectExecutorService();

  @Inject
  MessageDispatcher {}

  boolean hasSubscribers(String topic) {
    TopicSubscribers found = find(topic);
    return !found.getSubscribers().isEmpty() || !found.getSharedSubscriptions().isEmpty();
  }

  /** Sends a message without waiting for any subscriber. The gateway's own has no sender. */
  void send(PUBLISH message, @Nullable ClientIdentity sender) {
    String topic = message.getTopic();
    message.setDuplicateDelivery(false);
    if (message.isRetain()) {
      retained.replace(message, sender);
    }
    TopicSubscribers found = find(topic);
    Map<String, SubscriberWithIdentifiers> sessions = new HashMap<>();
    for (SubscriberWithIdentifiers one : found.getSubscribers()) {
      if (!one.isSharedSubscription()
          && policy.mayReceive(one.getSubscriber(), one.isNoLocal(), topic, sender)) {
        sessions.put(one.getSubscriber(), one);
      }
    }
    if (!sessions.isEmpty()) {
      FutureUtils.addExceptionLogger(
          distributor.distributeToNonSharedSubscribers(sessions, message, AT_ONCE));
    }
    if (!found.getSharedSubscriptions().isEmpty()) {
      Set<String> groups = new HashSet<>(found.getSharedSubscriptions());
      groups.removeIf(group -> !SubscriptionPolicy.groupMayReceive(group, sender));
      FutureUtils.addExceptionLogger(
          distributor.distributeToSharedSubscribers(groups, message, AT_ONCE));
    }
  }

  private TopicSubscribers find(String topic) {
    return subscriptions.findTopicSubscribers(topic, topic.startsWith("$"));
  }
}

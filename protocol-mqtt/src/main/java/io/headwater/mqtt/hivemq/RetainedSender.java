package io.headwater.mqtt.hivemq;

import com.google.common.util.concurrent.ListenableFuture;
import com.google.inject.Inject;
import com.hivemq.bootstrap.ClientConnection;
import com.hivemq.configuration.HivemqId;
import com.hivemq.configuration.service.MqttConfigurationService;
import com.hivemq.mqtt.handler.subscribe.retained.RetainedMessagesSender;
import com.hivemq.mqtt.message.subscribe.Topic;
import com.hivemq.persistence.clientqueue.ClientQueuePersistence;
import com.hivemq.persistence.retained.RetainedMessagePersistence;
import io.netty.channel.Channel;
import java.util.stream.Stream;

/** Sends a new subscription only those retained messages that it may read. */
final class RetainedSender extends RetainedMessagesSender {
  private final RetainedMessages retained;
  private final SubscriptionPolicy policy;

  @Inject
  RetainedSender(
      HivemqId id,
      RetainedMessagePersistence persistence,
      ClientQueuePersistence queues,
      MqttConfigurationService settings,
      RetainedMessages retained,
      SubscriptionPolicy policy) {
    super(id, persistence, queues, settings);
    this.retained = retained;
    this.policy = policy;
  }

  /** HiveMQ fetches the messages within this call, so none can be replaced after its check. */
  @Override
  public ListenableFuture<Void> writeRetainedMessages(Channel channel, Topic... topics) {
    String sessionId = ClientConnection.of(channel).getClientId();
    Stream<Topic> readable =
        Stream.of(topics).filter(topic -> retained.claim(sessionId, topic, policy));
    return super.writeRetainedMessages(channel, readable.toArray(Topic[]::new));
  }
}

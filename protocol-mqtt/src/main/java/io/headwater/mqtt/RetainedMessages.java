package io.headwater.mqtt;

import com.codahale.metrics.MetricRegistry;
import com.hivemq.persistence.RetainedMessage;
import com.hivemq.persistence.local.memory.RetainedMessageMemoryLocalPersistence;
import io.headwater.core.model.Sizes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * HiveMQ's retained messages, with a bound. A message that does not fit is not retained, and the
 * topic's older one is removed, since it is no longer true.
 */
final class RetainedMessages extends RetainedMessageMemoryLocalPersistence {
  static final long MAX_BYTES = 16L * Sizes.MB;

  private final Map<String, Long> costs = new HashMap<>();
  private final Overflow full =
      new Overflow(
          "An MQTT message was not retained: retained messages are at their memory limit, or its"
              + " topic has too many levels");
  private long bytes;

  RetainedMessages() {
    super(new MetricRegistry());
  }

  @Override
  public void put(RetainedMessage message, String topic, int bucket) {
    long cost = message.getEstimatedSizeInMemory() + TopicCost.bytes(topic);
    long growth = cost - costs.getOrDefault(topic, 0L);
    if (bytes + growth > MAX_BYTES || TopicCost.isTooDeep(topic)) {
      full.report();
      remove(topic, bucket);
      return;
    }
    costs.put(topic, cost);
    bytes += growth;
    super.put(message, topic, bucket);
  }

  @Override
  public void remove(String topic, int bucket) {
    Long cost = costs.remove(topic);
    if (cost != null) {
      bytes -= cost;
      super.remove(topic, bucket);
    }
  }

  @Override
  public void cleanUp(int bucket) {
    List<String> expired =
        costs.keySet().stream().filter(topic -> get(topic, bucket) == null).toList();
    expired.forEach(topic -> remove(topic, bucket));
  }
}

package io.headwater.mqtt.hivemq;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.ImmutableIntArray;
import com.google.inject.Inject;
import com.google.inject.Provider;
import com.hivemq.configuration.service.MqttConfigurationService.QueuedMessagesStrategy;
import com.hivemq.metrics.HiveMQMetrics;
import com.hivemq.mqtt.message.MessageWithID;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.pubrel.PUBREL;
import com.hivemq.persistence.clientqueue.ClientQueueLocalPersistence;
import com.hivemq.persistence.local.memory.ClientQueueMemoryLocalPersistence;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.session.ClientIdentity;
import io.headwater.mqtt.session.MemoryShares;
import io.headwater.mqtt.session.OverflowLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * HiveMQ's queues for subscribers, with a bound in bytes. HiveMQ bounds only each one's length.
 *
 * <p>A queue may hold no more than is still free, so slow and offline subscribers always leave room
 * for those that keep up. A message that does not fit is dropped for that subscriber.
 */
final class SubscriberQueues implements ClientQueueLocalPersistence {
  static final long MAX_BYTES = 16L * Sizes.MB;

  /** The bytes that one subscriber takes from its queue at a time. */
  private static final long BATCH_BYTES = 64L * Sizes.KB;

  private final ClientQueueLocalPersistence queues;
  private final Gauge<Long> queuedBytes;
  private final Supplier<InFlightRefiller> windows;
  private final Map<QueueName, Long> bytesByQueue = new HashMap<>();

  /** The QoS 0 bytes taken from each queue, which count until its subscriber asks for more. */
  private final Map<QueueName, Long> leavingByQueue = new HashMap<>();

  /** The sum of both maps for each client, whose made-up ids must not fill all the room. */
  private final Map<String, Long> bytesByClient = new HashMap<>();

  private final OverflowLog full =
      new OverflowLog(
          "An MQTT subscriber is slow or offline and its queue is full: it misses messages");
  private long leavingBytes;

  private record QueueName(String id, boolean shared) {
    /** Shared subscriptions count as one client. */
    String client() {
      return shared ? "$share" : ClientIdentity.clientOf(id);
    }
  }

  @Inject
  SubscriberQueues(
      ClientQueueMemoryLocalPersistence queues,
      MetricRegistry metrics,
      Provider<InFlightRefiller> windows) {
    this.queues = queues;
    this.queuedBytes =
        metrics.gauge(HiveMQMetrics.QUEUED_MESSAGES_MEMORY_PERSISTENCE_TOTAL_SIZE.name());
    this.windows = Suppliers.memoize(windows::get);
  }

  @Override
  public void add(
      String id,
      boolean shared,
      PUBLISH message,
      long max,
      QueuedMessagesStrategy strategy,
      boolean retained,
      int bucket) {
    QueueName name = new QueueName(id, shared);
    if (hasRoom(name, message.getEstimatedSizeInMemory())) {
      change(name, () -> queues.add(id, shared, message, max, strategy, retained, bucket));
      windows.get().queued(id, shared);
    } else {
      full.report();
    }
  }

  @Override
  public void add(
      String id,
      boolean shared,
      List<PUBLISH> messages,
      long max,
      QueuedMessagesStrategy strategy,
      boolean retained,
      int bucket) {
    messages.forEach(message -> add(id, shared, message, max, strategy, retained, bucket));
  }

  @Override
  public ImmutableList<PUBLISH> readNew(
      String id, boolean shared, ImmutableIntArray packetIds, long bytesLimit, int bucket) {
    QueueName name = new QueueName(id, shared);
    ImmutableList<PUBLISH> batch =
        measure(name, () -> queues.readNew(id, shared, packetIds, BATCH_BYTES, bucket));
    long leaving = 0;
    for (PUBLISH message : batch) {
      if (message.getQoS() == QoS.AT_MOST_ONCE) {
        leaving += message.getEstimatedSizeInMemory();
      }
    }
    setLeaving(name, leaving);
    return batch;
  }

  @Override
  public ImmutableList<MessageWithID> readInflight(
      String id, boolean shared, int batchSize, long bytesLimit, int bucket) {
    return queues.readInflight(id, shared, batchSize, bytesLimit, bucket);
  }

  @Override
  public @Nullable String replace(String id, PUBREL release, int bucket) {
    QueueName name = new QueueName(id, false);
    String replaced = measure(name, () -> queues.replace(id, release, bucket));
    if (replaced == null && !hasRoom(name, 0)) {
      // HiveMQ queues a PUBREL even for a PUBREC that answers nothing.
      remove(id, release.getPacketIdentifier(), bucket);
    }
    return replaced;
  }

  @Override
  public @Nullable String remove(String id, int packetId, int bucket) {
    return remove(id, packetId, null, bucket);
  }

  @Override
  public @Nullable String remove(String id, int packetId, @Nullable String uniqueId, int bucket) {
    return measure(new QueueName(id, false), () -> queues.remove(id, packetId, uniqueId, bucket));
  }

  @Override
  public int size(String id, boolean shared, int bucket) {
    return queues.size(id, shared, bucket);
  }

  @Override
  public void clear(String id, boolean shared, int bucket) {
    QueueName name = new QueueName(id, shared);
    queues.clear(id, shared, bucket);
    set(bytesByQueue, name, 0);
    setLeaving(name, 0);
  }

  @Override
  public void removeAllQos0Messages(String id, boolean shared, int bucket) {
    QueueName name = new QueueName(id, shared);
    change(name, () -> queues.removeAllQos0Messages(id, shared, bucket));
    setLeaving(name, 0);
  }

  @Override
  public ImmutableSet<String> cleanUp(int bucket) {
    ImmutableSet<String> sharedQueues = queues.cleanUp(bucket);
    // Messages expired from unknown queues. A queue's count is right again once it is empty.
    bytesByQueue.keySet().stream()
        .filter(name -> size(name.id(), name.shared(), bucket) == 0)
        .toList()
        .forEach(name -> set(bytesByQueue, name, 0));
    return sharedQueues;
  }

  @Override
  public void removeShared(String id, String uniqueId, int bucket) {
    change(new QueueName(id, true), () -> queues.removeShared(id, uniqueId, bucket));
  }

  @Override
  public void removeInFlightMarker(String id, String uniqueId, int bucket) {
    queues.removeInFlightMarker(id, uniqueId, bucket);
  }

  @Override
  public void closeDB(int bucket) {
    queues.closeDB(bucket);
  }

  private boolean hasRoom(QueueName name, long bytes) {
    long unused = MAX_BYTES - queuedBytes.getValue() - leavingBytes;
    long free = MemoryShares.roomWithin(unused, bytesByClient.getOrDefault(name.client(), 0L));
    long held = bytesByQueue.getOrDefault(name, 0L) + leavingByQueue.getOrDefault(name, 0L);
    return held == 0 ? free > 0 : held + bytes <= free;
  }

  private void change(QueueName name, Runnable action) {
    long before = queuedBytes.getValue();
    action.run();
    charge(name, before);
  }

  private <T> T measure(QueueName name, Supplier<T> action) {
    long before = queuedBytes.getValue();
    T result = action.get();
    charge(name, before);
    return result;
  }

  private void charge(QueueName name, long totalBefore) {
    long change = queuedBytes.getValue() - totalBefore;
    set(bytesByQueue, name, Math.max(0, bytesByQueue.getOrDefault(name, 0L) + change));
  }

  private void setLeaving(QueueName name, long bytes) {
    leavingBytes += set(leavingByQueue, name, bytes);
  }

  /** Sets a queue's count, and returns the change. */
  private long set(Map<QueueName, Long> byQueue, QueueName name, long bytes) {
    Long before = bytes == 0 ? byQueue.remove(name) : byQueue.put(name, bytes);
    long change = bytes - (before == null ? 0 : before);
    MemoryShares.add(bytesByClient, name.client(), change);
    return change;
  }
}

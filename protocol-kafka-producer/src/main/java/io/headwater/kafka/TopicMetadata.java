package io.headwater.kafka;

import io.headwater.core.model.Address;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/**
 * What clients are told of topics. Every topic exists, since a record may name its own table, and
 * has one partition, since a table has one order.
 */
final class TopicMetadata {
  static final int MAX_IN_REQUEST = 10_000;
  static final int MAX_NAME_CHARS = 249;
  static final String RULE = "a topic has 1 to " + MAX_NAME_CHARS + " characters";
  static final int PARTITION = 0;

  private static final int BROKER = 1;
  private static final List<MetadataResponsePartition> PARTITIONS =
      List.of(
          new MetadataResponsePartition()
              .setPartitionIndex(PARTITION)
              .setLeaderId(BROKER)
              .setReplicaNodes(List.of(BROKER))
              .setIsrNodes(List.of(BROKER)));

  private TopicMetadata() {}

  static boolean isValid(String name) {
    return !name.isEmpty() && name.length() <= MAX_NAME_CHARS;
  }

  static MetadataResponseData describe(MetadataRequestData request, Address broker)
      throws BadRequest {
    List<MetadataRequestTopic> topics = request.topics() == null ? List.of() : request.topics();
    if (topics.size() > MAX_IN_REQUEST) {
      throw new BadRequest("Metadata names more than " + MAX_IN_REQUEST + " topics");
    }
    MetadataResponseData response =
        new MetadataResponseData().setClusterId("headwater").setControllerId(BROKER);
    MetadataResponseBroker only = new MetadataResponseBroker().setNodeId(BROKER);
    response.brokers().add(only.setHost(broker.host()).setPort(broker.port()));
    topics.stream().distinct().forEach(topic -> response.topics().add(describe(topic)));
    return response;
  }

  /** Refuses every topic. The answer names the broker, since clients ignore one that has none. */
  static MetadataResponseData refuse(MetadataRequestData request, Address broker)
      throws BadRequest {
    MetadataResponseData response = describe(request, broker);
    for (MetadataResponseTopic topic : response.topics()) {
      topic.setErrorCode(Errors.TOPIC_AUTHORIZATION_FAILED.code()).setPartitions(List.of());
    }
    return response;
  }

  private static MetadataResponseTopic describe(MetadataRequestTopic topic) {
    MetadataResponseTopic answer = new MetadataResponseTopic();
    if (topic.name() == null
        || (topic.name().isEmpty() && !topic.topicId().equals(Uuid.ZERO_UUID))) {
      return answer.setTopicId(topic.topicId()).setErrorCode(Errors.UNKNOWN_TOPIC_ID.code());
    }
    answer.setName(topic.name());
    return isValid(topic.name())
        ? answer.setPartitions(PARTITIONS)
        : answer.setErrorCode(Errors.INVALID_TOPIC_EXCEPTION.code());
  }
}

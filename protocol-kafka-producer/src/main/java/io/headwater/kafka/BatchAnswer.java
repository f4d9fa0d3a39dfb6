package io.headwater.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.text.Text;
import io.headwater.kafka.batch.BatchRefusal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;

/**
 * What a producer is told about one batch.
 *
 * @param offset the sequence of its first record in that record's table, or -1
 * @param refusal null if it is stored
 */
record BatchAnswer(String topic, int partition, long offset, @Nullable BatchRefusal refusal) {
  private static final int FIRST_VERSION_KAFKA_WRITES = 3;
  private static final int FIRST_VERSION_WITH_MESSAGE = 8;
  private static final int MAX_MESSAGE_CHARS = 1000;

  static ByteBuffer encode(RequestHeader header, List<BatchAnswer> answers) {
    short version = header.apiVersion();
    Map<String, List<PartitionProduceResponse>> topics = new LinkedHashMap<>();
    for (BatchAnswer answer : answers) {
      topics.computeIfAbsent(answer.topic, name -> new ArrayList<>(1)).add(answer.toKafka(version));
    }
    if (version < FIRST_VERSION_KAFKA_WRITES) {
      return encodeOld(header, topics);
    }
    ProduceResponseData response = new ProduceResponseData();
    for (String topic : topics.keySet()) {
      TopicProduceResponse named = new TopicProduceResponse().setName(topic);
      response.responses().add(named.setPartitionResponses(topics.get(topic)));
    }
    return PendingReply.encode(header, response, version);
  }

  private PartitionProduceResponse toKafka(short version) {
    PartitionProduceResponse response =
        new PartitionProduceResponse().setIndex(partition).setBaseOffset(offset);
    if (refusal == null) {
      return response;
    }
    Errors error = refusal.error();
    if (error == Errors.KAFKA_STORAGE_ERROR && version < FIRST_VERSION_WITH_MESSAGE) {
      // Some clients of these versions do not know that error, and would give up.
      error = Errors.NOT_LEADER_OR_FOLLOWER;
    }
    return response
        .setErrorCode(error.code())
        .setErrorMessage(Text.shorten(refusal.reason(), MAX_MESSAGE_CHARS));
  }

  private static ByteBuffer encodeOld(
      RequestHeader header, Map<String, List<PartitionProduceResponse>> topics) {
    ByteBuf bytes = Unpooled.buffer().writeInt(header.correlationId()).writeInt(topics.size());
    topics.forEach(
        (topic, partitions) -> {
          byte[] name = topic.getBytes(UTF_8);
          bytes.writeShort(name.length).writeBytes(name).writeInt(partitions.size());
          for (PartitionProduceResponse partition : partitions) {
            bytes.writeInt(partition.index()).writeShort(partition.errorCode());
            bytes.writeLong(partition.baseOffset());
            if (header.apiVersion() >= 2) {
              bytes.writeLong(partition.logAppendTimeMs());
            }
          }
        });
    if (header.apiVersion() >= 1) {
      bytes.writeInt(0); // The throttle time.
    }
    return bytes.nioBuffer();
  }
}

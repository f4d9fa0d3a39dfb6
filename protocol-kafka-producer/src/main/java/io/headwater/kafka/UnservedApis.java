package io.headwater.kafka;

import static io.headwater.kafka.batch.BatchRefusal.ONLY_PRODUCERS;

import java.util.stream.Stream;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.FindCoordinatorRequest;
import org.apache.kafka.common.requests.RequestHeader;

/**
 * Answers for consumers, transactions and admin calls. Clients retry or swallow most errors in
 * these replies. They all hand the authorization errors to their caller, so those are used.
 */
final class UnservedApis {
  static final Errors TRANSACTIONS = Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;

  private UnservedApis() {}

  static ApiMessage other(RequestHeader header, ByteBufferAccessor body) {
    AbstractRequest request =
        AbstractRequest.parseRequest(header.apiKey(), header.apiVersion(), body).request;
    if (request instanceof FindCoordinatorRequest find) {
      return coordinator(find.data(), header.apiVersion());
    }
    Errors error =
        header.apiKey() == ApiKeys.LIST_OFFSETS
            ? Errors.TOPIC_AUTHORIZATION_FAILED
            : Errors.UNSUPPORTED_VERSION;
    return request.getErrorResponse(0, error.exception(ONLY_PRODUCERS)).data();
  }

  /** The error goes on each partition, since one on the whole fetch only restarts its session. */
  static ApiMessage fetch(FetchRequestData request) {
    FetchResponseData response = new FetchResponseData();
    for (FetchTopic topic : request.topics()) {
      FetchableTopicResponse refused = new FetchableTopicResponse().setTopic(topic.topic());
      for (FetchPartition partition : topic.partitions()) {
        PartitionData answer = new PartitionData().setPartitionIndex(partition.partition());
        answer.setErrorCode(Errors.TOPIC_AUTHORIZATION_FAILED.code()).setHighWatermark(-1);
        refused.partitions().add(answer.setRecords(MemoryRecords.EMPTY));
      }
      response.responses().add(refused);
    }
    return response;
  }

  private static ApiMessage coordinator(FindCoordinatorRequestData request, short version) {
    boolean isTransaction =
        request.keyType() == FindCoordinatorRequest.CoordinatorType.TRANSACTION.id();
    short error = (isTransaction ? TRANSACTIONS : Errors.GROUP_AUTHORIZATION_FAILED).code();
    FindCoordinatorResponseData response = new FindCoordinatorResponseData();
    if (version < FindCoordinatorRequest.MIN_BATCHED_VERSION) {
      return response.setErrorCode(error).setErrorMessage(ONLY_PRODUCERS).setNodeId(-1).setPort(-1);
    }
    Coordinator none = new Coordinator().setNodeId(-1).setPort(-1);
    none.setErrorCode(error).setErrorMessage(ONLY_PRODUCERS);
    Stream<String> keys = request.coordinatorKeys().stream().limit(TopicMetadata.MAX_IN_REQUEST);
    return response.setCoordinators(keys.map(key -> none.duplicate().setKey(key)).toList());
  }
}

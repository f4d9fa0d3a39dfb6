package io.headwater.kafka;

import static io.headwater.core.queue.RecordQueue.NO_SEQUENCE;

import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.kafka.ProducerSequences.BatchSequence;
import io.headwater.kafka.batch.BatchRefusal;
import io.headwater.kafka.batch.DecodeAllowance;
import io.headwater.kafka.batch.PartitionBatch;
import io.headwater.kafka.batch.PartitionBatchReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;

/**
 * Stores one connection's Produce requests, one request at a time and each batch in its own intake.
 *
 * <p>After a refusal that the client will retry, nothing tells its retry from the batches that it
 * had already sent behind it. So the topic is fenced: refused for the rest of the connection, which
 * then drains and closes. The client sends everything again, in order, on its next one.
 */
final class ProduceHandler {
  private static final int ANSWER_OVERHEAD_BYTES = 256;

  private final Ingest ingest;
  private final ProducerSequences producers;
  private final KafkaPeer peer;

  /** The topics that are refused until the client reconnects. The writer's thread adds some too. */
  private final Set<String> fencedTopics = ConcurrentHashMap.newKeySet();

  private @Nullable BatchShape lastTooLarge;

  private record BatchShape(String topic, int count, int bytes) {}

  ProduceHandler(Ingest ingest, ProducerSequences producers, KafkaPeer peer) {
    this.ingest = ingest;
    this.producers = producers;
    this.peer = peer;
  }

  boolean isFenced() {
    return !fencedTopics.isEmpty();
  }

  PendingReply store(ParsedProduce request, Principal principal) {
    DecodeAllowance allowance = new DecodeAllowance(ingest.limits().requestBytes());
    List<CompletableFuture<BatchAnswer>> answers = new ArrayList<>(request.batches().size());
    long heldBytes = (long) ANSWER_OVERHEAD_BYTES + request.header().clientId().length();
    for (PartitionBatch batch : request.batches()) {
      answers.add(answer(request, principal, batch, allowance));
      heldBytes += batch.topic().length() + ANSWER_OVERHEAD_BYTES;
    }
    // The pending reply must not refer to the request, or it would keep the whole frame.
    RequestHeader header = request.header();
    Supplier<@Nullable ByteBuffer> encoder =
        request.acks() == 0
            ? () -> null
            : () ->
                BatchAnswer.encode(header, answers.stream().map(CompletableFuture::join).toList());
    return new PendingReply(
        CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new)), encoder, heldBytes);
  }

  /** Refuses all of a request whose sender has not signed in. */
  @Nullable ByteBuffer refuseUnauthenticated(ParsedProduce request) {
    abandon(request);
    BatchRefusal refusal =
        new BatchRefusal(Errors.TOPIC_AUTHORIZATION_FAILED, KafkaSignIn.NEEDS_CREDENTIALS);
    List<BatchAnswer> answers = new ArrayList<>();
    for (PartitionBatch batch : request.batches()) {
      answers.add(new BatchAnswer(batch.topic(), batch.partition(), NO_SEQUENCE, refusal));
    }
    return request.acks() == 0 ? null : BatchAnswer.encode(request.header(), answers);
  }

  void abandon(ParsedProduce request) {
    for (PartitionBatch batch : request.batches()) {
      ingest.refusals().add(refusalOutcome(request), batch.claimedCount());
    }
  }

  private CompletableFuture<BatchAnswer> answer(
      ParsedProduce request, Principal principal, PartitionBatch batch, DecodeAllowance allowance) {
    CompletableFuture<Long> stored;
    try {
      check(request, batch);
      Sender sender = new Sender(Protocol.KAFKA, request.header().clientId()).at(peer.address());
      stored = write(principal.name(), ingest.begin(sender, principal), batch, allowance);
    } catch (BatchRefusal refusal) {
      stored = CompletableFuture.failedFuture(refusal);
    }
    RequestHeader header = request.header();
    RefusalCounts.Outcome outcome = refusalOutcome(request);
    String topic = batch.topic();
    int partition = batch.partition();
    int count = batch.claimedCount();
    return stored.handle(
        (offset, failure) -> {
          if (failure == null) {
            return new BatchAnswer(topic, partition, offset, null);
          }
          Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
          BatchRefusal refusal =
              cause instanceof BatchRefusal known ? known : BatchRefusal.of(Refusal.from(failure));
          if (refusal.isRetriable() && outcome == RefusalCounts.Outcome.REFUSED) {
            fencedTopics.add(topic);
          }
          ingest.refusals().add(outcome, count);
          peer.refused(header, refusal);
          return new BatchAnswer(topic, partition, NO_SEQUENCE, refusal);
        });
  }

  private void check(ParsedProduce request, PartitionBatch batch) throws BatchRefusal {
    if (request.isOversized()) {
      throw endFutileSplitting(
          batch, BatchRefusal.tooLarge("the request", ingest.limits().requestBytes()));
    }
    if (request.acks() < -1 || request.acks() > 1) {
      throw new BatchRefusal(Errors.INVALID_REQUIRED_ACKS, "acks must be 0, 1 or all");
    }
    if (request.isTransactional()) {
      throw BatchRefusal.transactional();
    }
    if (!TopicMetadata.isValid(batch.topic())) {
      throw new BatchRefusal(Errors.INVALID_TOPIC_EXCEPTION, TopicMetadata.RULE);
    }
    if (batch.partition() != TopicMetadata.PARTITION) {
      throw new BatchRefusal(Errors.UNKNOWN_TOPIC_OR_PARTITION, "every topic has only partition 0");
    }
    requireUnfenced(batch);
    batch.check();
  }

  private CompletableFuture<Long> write(
      String client, Intake intake, PartitionBatch batch, DecodeAllowance allowance)
      throws BatchRefusal {
    if (!batch.isIdempotent()) {
      read(intake, batch, allowance);
      return intake.commit();
    }
    BatchSequence claim = BatchSequence.of(client, batch);
    CompletableFuture<Long> earlier = producers.findEarlier(claim, intake, batch.topic());
    if (earlier != null) {
      return earlier;
    }
    try {
      read(intake, batch, allowance);
    } catch (BatchRefusal refusal) {
      if (refusal.isRetriable()) {
        throw refusal;
      }
      return producers.expect(claim).thenCompose(noted -> CompletableFuture.failedFuture(refusal));
    }
    return producers.commit(claim, intake, batch.topic());
  }

  private void read(Intake intake, PartitionBatch batch, DecodeAllowance allowance)
      throws BatchRefusal {
    try {
      new PartitionBatchReader(batch, intake, allowance, ingest.limits()).read();
    } catch (BatchRefusal refusal) {
      throw endFutileSplitting(batch, refusal);
    }
    // An earlier batch's sync may have failed while this one was being read.
    requireUnfenced(batch);
  }

  /**
   * The Java producer splits a batch that is too large and sends the parts. When a tiny record
   * follows the large one, it makes the same batch again for minutes, unless the error changes.
   */
  private BatchRefusal endFutileSplitting(PartitionBatch batch, BatchRefusal refusal) {
    if (refusal.error() != Errors.MESSAGE_TOO_LARGE || batch.claimedCount() == 1) {
      return refusal;
    }
    BatchShape shape = new BatchShape(batch.topic(), batch.claimedCount(), batch.bytes().limit());
    boolean isRepeat = shape.equals(lastTooLarge);
    lastTooLarge = shape;
    return isRepeat ? new BatchRefusal(Errors.RECORD_LIST_TOO_LARGE, refusal.reason()) : refusal;
  }

  private void requireUnfenced(PartitionBatch batch) throws BatchRefusal {
    if (fencedTopics.contains(batch.topic())) {
      throw new BatchRefusal(
          Errors.KAFKA_STORAGE_ERROR, "an earlier batch must be sent again first");
    }
  }

  private static RefusalCounts.Outcome refusalOutcome(ParsedProduce request) {
    return request.acks() == 0
        ? RefusalCounts.Outcome.REFUSED_UNNOTICED
        : RefusalCounts.Outcome.REFUSED;
  }
}

package io.headwater.kafka;

import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Address;
import io.headwater.core.text.Sizes;
import io.headwater.kafka.batch.BatchRefusal;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;

/** Reads one connection's frames and picks what answers each. */
final class RequestDispatcher {
  /** Bounds the tagged fields that a header can make us allocate. */
  private static final int MAX_HEADER_BYTES = 64 * Sizes.KB;

  /** The largest unserved request to answer, since the reply repeats the reason for each item. */
  private static final int MAX_UNSERVED_BYTES = 16 * Sizes.KB;

  /** The bound on all replies before sign-in, which fit in the socket even if nobody reads. */
  private static final int MAX_PRE_AUTH_REPLY_BYTES = 8 * Sizes.KB;

  private final ProducerSequences producers;
  private final Address broker;
  private final KafkaPeer peer;
  private final KafkaSignIn signIn;
  private final ProduceHandler produce;
  private long preAuthReplyBytes;

  /**
   * What is left to do for a request that has been read.
   *
   * @param isHeavy it must run on the worker, after {@link #prepare}
   */
  record Work(boolean isHeavy, Supplier<PendingReply> run) {
    static Work of(PendingReply reply) {
      return new Work(false, () -> reply);
    }
  }

  RequestDispatcher(Ingest ingest, ProducerSequences producers, Address broker, KafkaPeer peer) {
    this.producers = producers;
    this.broker = broker;
    this.signIn = peer.signIn();
    this.peer = peer;
    this.produce = new ProduceHandler(ingest, producers, peer);
  }

  Work read(RequestFrame frame) throws BadRequest {
    if (frame.isBare()) {
      return Work.of(signIn.authenticateBare(frame.bytes()));
    }
    ByteBuffer bytes = ByteBuffer.wrap(frame.bytes());
    RequestHeader header = readHeader(bytes);
    peer.onRequest(header);
    AdvertisedApi api = AdvertisedApi.of(header);
    Principal principal = signIn.principal();
    ByteBufferAccessor body = new ByteBufferAccessor(bytes);
    short version = header.apiVersion();
    try {
      if (api == AdvertisedApi.SASL_AUTHENTICATE) {
        return Work.of(signIn.authenticate(header, new SaslAuthenticateRequestData(body, version)));
      }
      if (principal == null
          && header.apiKey() != ApiKeys.API_VERSIONS
          && api != AdvertisedApi.SASL_HANDSHAKE) {
        return now(refuseUnauthenticated(api, header, bytes, frame.isOversized()));
      }
      if (api == AdvertisedApi.PRODUCE && principal != null) {
        ParsedProduce request = ParsedProduce.read(header, bytes, frame.isOversized());
        boolean isLarge = frame.bytes().length > Intake.EVENT_LOOP_BYTES;
        return new Work(
            isLarge || request.isCompressed() || producers.isInDoubt(),
            () -> produce.store(request, principal));
      }
      return now(api == null ? refuse(header, body) : answer(api, header, body));
    } catch (RuntimeException malformed) {
      throw new BadRequest(AdvertisedApi.nameOf(header) + " is malformed");
    }
  }

  /** Completes when heavy work may run. */
  CompletableFuture<Void> prepare(Executor worker) {
    return producers.resolveDoubt(worker);
  }

  /** Counts the records of a frame that will get no answer. */
  void abandon(RequestFrame frame) {
    if (frame.isBare()) {
      return;
    }
    ByteBuffer bytes = ByteBuffer.wrap(frame.bytes());
    try {
      RequestHeader header = readHeader(bytes);
      if (AdvertisedApi.of(header) == AdvertisedApi.PRODUCE) {
        produce.abandon(ParsedProduce.read(header, bytes, frame.isOversized()));
      }
    } catch (BadRequest | RuntimeException malformed) {
      // A malformed frame has no records to count, and its connection is closing already.
    }
  }

  boolean mustReconnect() {
    return produce.isFenced();
  }

  private Work now(@Nullable ByteBuffer encoded) throws BadRequest {
    if (signIn.needsSignIn() && encoded != null) {
      preAuthReplyBytes += encoded.remaining();
      if (preAuthReplyBytes > MAX_PRE_AUTH_REPLY_BYTES) {
        throw new BadRequest("it asked for too much before signing in");
      }
    }
    return Work.of(PendingReply.now(encoded));
  }

  /** Answers with an error. After a bare close, a producer with no SASL would retry in silence. */
  private @Nullable ByteBuffer refuseUnauthenticated(
      @Nullable AdvertisedApi api, RequestHeader header, ByteBuffer bytes, boolean isOversized)
      throws BadRequest {
    if (api != AdvertisedApi.PRODUCE
        && api != AdvertisedApi.METADATA
        && api != AdvertisedApi.INIT_PRODUCER_ID) {
      throw new BadRequest(KafkaSignIn.NEEDS_CREDENTIALS);
    }
    peer.refused(header, Errors.SASL_AUTHENTICATION_FAILED, KafkaSignIn.NEEDS_CREDENTIALS);
    if (api == AdvertisedApi.PRODUCE) {
      return produce.refuseUnauthenticated(ParsedProduce.read(header, bytes, isOversized));
    }
    short version = header.apiVersion();
    ApiMessage response =
        api == AdvertisedApi.METADATA
            ? TopicMetadata.refuse(
                new MetadataRequestData(new ByteBufferAccessor(bytes), version), broker)
            : new InitProducerIdResponseData()
                .setErrorCode(Errors.CLUSTER_AUTHORIZATION_FAILED.code());
    return PendingReply.encode(header, response, version);
  }

  private static RequestHeader readHeader(ByteBuffer bytes) throws BadRequest {
    try {
      RequestHeader header =
          RequestHeader.parse(bytes.limit(Math.min(bytes.limit(), MAX_HEADER_BYTES)));
      bytes.limit(bytes.capacity());
      // Copy the header without its tagged fields, which would otherwise be held until the reply.
      return new RequestHeader(
          header.apiKey(), header.apiVersion(), header.clientId(), header.correlationId());
    } catch (RuntimeException malformed) {
      String request = ApiKeys.forId(bytes.getShort(0)).name + " v" + bytes.getShort(2);
      throw new BadRequest(request + " has a malformed header");
    }
  }

  private ByteBuffer answer(AdvertisedApi api, RequestHeader header, ByteBufferAccessor body)
      throws BadRequest {
    short version = header.apiVersion();
    ApiMessage response =
        switch (api) {
          case API_VERSIONS -> AdvertisedApi.advertise(Errors.NONE);
          case METADATA -> describe(header, new MetadataRequestData(body, version));
          case INIT_PRODUCER_ID ->
              initProducerId(header, new InitProducerIdRequestData(body, version));
          case FETCH -> refused(header, UnservedApis.fetch(new FetchRequestData(body, version)));
          case LIST_OFFSETS, FIND_COORDINATOR -> refused(header, UnservedApis.other(header, body));
          case SASL_HANDSHAKE -> signIn.handshake(new SaslHandshakeRequestData(body, version));
          case PRODUCE, SASL_AUTHENTICATE ->
              throw new IllegalArgumentException("it is not answered at once");
        };
    return PendingReply.encode(header, response, version);
  }

  /** Answers Metadata, and reports an invalid topic here: its producer will send no record. */
  private ApiMessage describe(RequestHeader header, MetadataRequestData request) throws BadRequest {
    MetadataResponseData response = TopicMetadata.describe(request, broker);
    if (response.topics().stream()
        .anyMatch(topic -> topic.errorCode() == Errors.INVALID_TOPIC_EXCEPTION.code())) {
      peer.refused(header, Errors.INVALID_TOPIC_EXCEPTION, TopicMetadata.RULE);
    }
    return response;
  }

  private ApiMessage initProducerId(RequestHeader header, InitProducerIdRequestData request) {
    InitProducerIdResponseData response = new InitProducerIdResponseData();
    if (request.transactionalId() != null && !request.transactionalId().isEmpty()) {
      return refused(header, response.setErrorCode(UnservedApis.TRANSACTIONS.code()));
    }
    return response.setProducerId(producers.newId()).setProducerEpoch((short) 0);
  }

  private ByteBuffer refuse(RequestHeader header, ByteBufferAccessor body) throws BadRequest {
    if (header.apiKey() == ApiKeys.API_VERSIONS) {
      // A client newer than we are reads this as version 0, and asks again.
      return PendingReply.encode(
          header, AdvertisedApi.advertise(Errors.UNSUPPORTED_VERSION), (short) 0);
    }
    if (!header.isApiVersionSupported()
        || body.remaining() > MAX_UNSERVED_BYTES
        || header.apiKey() == ApiKeys.PRODUCE
        || header.apiKey() == ApiKeys.METADATA) {
      throw new BadRequest(AdvertisedApi.nameOf(header) + " is not served");
    }
    ApiMessage response = refused(header, UnservedApis.other(header, body));
    return PendingReply.encode(header, response, header.apiVersion());
  }

  private ApiMessage refused(RequestHeader header, ApiMessage response) {
    String reason = AdvertisedApi.nameOf(header) + " is not served. " + BatchRefusal.ONLY_PRODUCERS;
    peer.refused(header, Errors.UNSUPPORTED_VERSION, reason);
    return response;
  }
}

package io.headwater.kafka;

import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Address;
import io.headwater.core.text.Sizes;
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
final class Requests {
  /** Bounds the tagged fields that a header can make us allocate. */
  private static final int MAX_HEADER_BYTES = 64 * Sizes.KB;

  /** An error reply repeats the reason for each item of its request. */
  private static final int MAX_UNSERVED_BYTES = 16 * Sizes.KB;

  /** All replies to a stranger. So little fits in its socket, whether it reads or not. */
  private static final int MAX_STRANGER_REPLY_BYTES = 8 * Sizes.KB;

  private final Producers producers;
  private final Address broker;
  private final Peer peer;
  private final SignIn signIn;
  private final ProduceHandler produce;
  private long strangerReplyBytes;

  /**
   * What is left to do for a request that has been read.
   *
   * @param isHeavy it must run on the worker, after {@link #prepare}
   */
  record Work(boolean isHeavy, Supplier<Reply> run) {
    static Work of(Reply reply) {
      return new Work(false, () -> reply);
    }
  }

  Requests(Ingest ingest, Producers producers, Address broker, Peer peer) {
    this.producers = producers;
    this.broker = broker;
    this.signIn = peer.signIn();
    this.peer = peer;
    this.produce = new ProduceHandler(ingest, producers, peer);
  }

  Work read(Frame frame) throws BadRequest {
    if (frame.isBare()) {
      return Work.of(signIn.authenticateBare(frame.bytes()));
    }
    ByteBuffer bytes = ByteBuffer.wrap(frame.bytes());
    RequestHeader header = readHeader(bytes);
    peer.heard(header);
    Api api = Api.of(header);
    Principal principal = signIn.principal();
    try {
      if (api == Api.SASL_AUTHENTICATE) {
        return Work.of(
            signIn.authenticate(
                header,
                new SaslAuthenticateRequestData(
                    new ByteBufferAccessor(bytes), header.apiVersion())));
      }
      if (principal == null
          && header.apiKey() != ApiKeys.API_VERSIONS
          && api != Api.SASL_HANDSHAKE) {
        return now(refuseStranger(api, header, bytes, frame.isOversized()));
      }
      if (api == Api.PRODUCE && principal != null) {
        Produce request = Produce.read(header, bytes, frame.isOversized());
        boolean isLarge = frame.bytes().length > Intake.EVENT_LOOP_BYTES;
        return new Work(
            isLarge || request.isCompressed() || producers.isInDoubt(),
            () -> produce.store(request, principal));
      }
      return now(api == null ? refuse(header, bytes) : answer(api, header, bytes));
    } catch (RuntimeException malformed) {
      throw new BadRequest(RefusalLog.name(header) + " is malformed");
    }
  }

  /** Completes when heavy work may run. */
  CompletableFuture<Void> prepare(Executor worker) {
    return producers.settle(worker);
  }

  /** Counts the records of a frame that will get no answer. */
  void abandon(Frame frame) {
    if (frame.isBare()) {
      return;
    }
    ByteBuffer bytes = ByteBuffer.wrap(frame.bytes());
    try {
      RequestHeader header = readHeader(bytes);
      if (Api.of(header) == Api.PRODUCE) {
        produce.abandon(Produce.read(header, bytes, frame.isOversized()));
      }
    } catch (BadRequest | RuntimeException malformed) {
      // It has no records to count, and its connection is closing already.
    }
  }

  SignIn signIn() {
    return signIn;
  }

  boolean mustReconnect() {
    return produce.isFenced();
  }

  /** Logs why the connection is being closed. */
  void closing(String reason) {
    peer.closing(reason);
  }

  void closing(Throwable cause) {
    closing(cause instanceof BadRequest ? String.valueOf(cause.getMessage()) : cause.toString());
  }

  private Work now(@Nullable ByteBuffer encoded) throws BadRequest {
    if (signIn.isStranger() && encoded != null) {
      strangerReplyBytes += encoded.remaining();
      if (strangerReplyBytes > MAX_STRANGER_REPLY_BYTES) {
        throw new BadRequest("it asked for too much before signing in");
      }
    }
    return Work.of(Reply.now(encoded));
  }

  /** A close alone would leave a producer that has no SASL retrying, with no error to show. */
  private @Nullable ByteBuffer refuseStranger(
      @Nullable Api api, RequestHeader header, ByteBuffer bytes, boolean isOversized)
      throws BadRequest {
    if (api != Api.PRODUCE && api != Api.METADATA && api != Api.INIT_PRODUCER_ID) {
      throw new BadRequest(SignIn.NEEDS_CREDENTIALS);
    }
    peer.refused(header, Errors.SASL_AUTHENTICATION_FAILED, SignIn.NEEDS_CREDENTIALS);
    if (api == Api.PRODUCE) {
      return produce.refuseStranger(Produce.read(header, bytes, isOversized));
    }
    short version = header.apiVersion();
    ApiMessage response =
        api == Api.METADATA
            ? Topics.refuse(new MetadataRequestData(new ByteBufferAccessor(bytes), version), broker)
            : new InitProducerIdResponseData()
                .setErrorCode(Errors.CLUSTER_AUTHORIZATION_FAILED.code());
    return Reply.encode(header, response, version);
  }

  private static RequestHeader readHeader(ByteBuffer bytes) throws BadRequest {
    try {
      RequestHeader header =
          RequestHeader.parse(bytes.limit(Math.min(bytes.limit(), MAX_HEADER_BYTES)));
      bytes.limit(bytes.capacity());
      // Without its tagged fields, which would otherwise be held until the reply.
      return new RequestHeader(
          header.apiKey(), header.apiVersion(), header.clientId(), header.correlationId());
    } catch (RuntimeException malformed) {
      throw new BadRequest(
          ApiKeys.forId(bytes.getShort(0)).name
              + " v"
              + bytes.getShort(2)
              + " has a malformed header");
    }
  }

  private ByteBuffer answer(Api api, RequestHeader header, ByteBuffer bytes) throws BadRequest {
    ByteBufferAccessor body = new ByteBufferAccessor(bytes);
    short version = header.apiVersion();
    ApiMessage response =
        switch (api) {
          case API_VERSIONS -> Api.advertise(Errors.NONE);
          case METADATA -> describe(header, new MetadataRequestData(body, version));
          case INIT_PRODUCER_ID ->
              initProducerId(header, new InitProducerIdRequestData(body, version));
          case FETCH -> refused(header, NotServed.fetch(new FetchRequestData(body, version)));
          case LIST_OFFSETS, FIND_COORDINATOR -> refused(header, NotServed.other(header, body));
          case SASL_HANDSHAKE -> signIn.handshake(new SaslHandshakeRequestData(body, version));
          case PRODUCE, SASL_AUTHENTICATE ->
              throw new IllegalArgumentException("it is not answered at once");
        };
    return Reply.encode(header, response, version);
  }

  /** A producer that is told that its topic is invalid never sends a record. */
  private ApiMessage describe(RequestHeader header, MetadataRequestData request) throws BadRequest {
    MetadataResponseData response = Topics.describe(request, broker);
    if (response.topics().stream()
        .anyMatch(topic -> topic.errorCode() == Errors.INVALID_TOPIC_EXCEPTION.code())) {
      peer.refused(header, Errors.INVALID_TOPIC_EXCEPTION, Topics.RULE);
    }
    return response;
  }

  private ApiMessage initProducerId(RequestHeader header, InitProducerIdRequestData request) {
    InitProducerIdResponseData response = new InitProducerIdResponseData();
    if (request.transactionalId() != null && !request.transactionalId().isEmpty()) {
      return refused(header, response.setErrorCode(NotServed.TRANSACTIONS.code()));
    }
    return response.setProducerId(producers.newId()).setProducerEpoch((short) 0);
  }

  private ByteBuffer refuse(RequestHeader header, ByteBuffer bytes) throws BadRequest {
    if (header.apiKey() == ApiKeys.API_VERSIONS) {
      // A client newer than we are reads this as version 0, and asks again.
      return Reply.encode(header, Api.advertise(Errors.UNSUPPORTED_VERSION), (short) 0);
    }
    if (!header.isApiVersionSupported()
        || bytes.remaining() > MAX_UNSERVED_BYTES
        || header.apiKey() == ApiKeys.PRODUCE
        || header.apiKey() == ApiKeys.METADATA) {
      throw new BadRequest(RefusalLog.name(header) + " is not served");
    }
    ApiMessage response = refused(header, NotServed.other(header, new ByteBufferAccessor(bytes)));
    return Reply.encode(header, response, header.apiVersion());
  }

  private ApiMessage refused(RequestHeader header, ApiMessage response) {
    peer.refused(
        header,
        Errors.UNSUPPORTED_VERSION,
        RefusalLog.name(header) + " is not served. " + NotServed.REASON);
    return response;
  }
}

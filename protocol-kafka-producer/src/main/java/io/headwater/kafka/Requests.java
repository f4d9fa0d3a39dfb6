package io.headwater.kafka;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Address;
import io.headwater.core.model.Sizes;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;

/** Reads one connection's frames and picks what answers each. */
final class Requests {
  /** Bounds the tagged fields that a header can make us allocate. */
  private static final int MAX_HEADER_BYTES = 64 * Sizes.KB;

  /** An error reply repeats the reason for each item of its request. */
  private static final int MAX_UNSERVED_BYTES = 16 * Sizes.KB;

  private final Producers producers;
  private final Address broker;
  private final RefusalLog log;
  private final String peer;
  private final ProduceHandler produce;

  /**
   * What is left to do for a request that has been read.
   *
   * @param isHeavy it must run on the worker, after {@link #prepare}
   */
  record Work(boolean isHeavy, Supplier<Reply> run) {}

  Requests(Ingest ingest, Producers producers, Address broker, RefusalLog log, String peer) {
    this.producers = producers;
    this.broker = broker;
    this.log = log;
    this.peer = peer;
    this.produce = new ProduceHandler(ingest, producers, log, peer);
  }

  Work read(Frame frame) throws BadRequest {
    ByteBuffer bytes = ByteBuffer.wrap(frame.bytes());
    RequestHeader header = readHeader(bytes);
    Api api = Api.of(header);
    try {
      if (api == Api.PRODUCE) {
        Produce request = Produce.read(header, bytes, frame.isOversized());
        boolean isLarge = frame.bytes().length > Intake.EVENT_LOOP_BYTES;
        return new Work(
            isLarge || request.isCompressed() || producers.isInDoubt(),
            () -> produce.store(request));
      }
      Reply reply = Reply.now(api == null ? refuse(header, bytes) : answer(api, header, bytes));
      return new Work(false, () -> reply);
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

  boolean mustReconnect() {
    return produce.isFenced();
  }

  /** Logs why the connection is being closed. */
  void closing(String reason) {
    log.closed(peer, reason);
  }

  void closing(Throwable cause) {
    closing(cause instanceof BadRequest ? String.valueOf(cause.getMessage()) : cause.toString());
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
          case METADATA -> Topics.describe(new MetadataRequestData(body, version), broker);
          case INIT_PRODUCER_ID ->
              initProducerId(header, new InitProducerIdRequestData(body, version));
          case FETCH -> refused(header, NotServed.fetch(new FetchRequestData(body, version)));
          case LIST_OFFSETS, FIND_COORDINATOR -> refused(header, NotServed.other(header, body));
          case PRODUCE -> throw new IllegalArgumentException("Produce is answered after its sync");
        };
    return Reply.encode(header, response, version);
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
    log.refused(peer, header, Errors.UNSUPPORTED_VERSION, NotServed.REASON);
    return response;
  }
}

package io.headwater.kafka;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;
import org.jspecify.annotations.Nullable;

/**
 * The answer to one request.
 *
 * @param ready completes, on any thread and never with a failure, when the answer is known
 * @param encoder gives the header and body; null for a request that gets no answer
 * @param heldBytes roughly the memory that it holds until then
 */
record PendingReply(
    CompletableFuture<?> ready, Supplier<@Nullable ByteBuffer> encoder, long heldBytes) {
  static PendingReply now(@Nullable ByteBuffer encoded) {
    return new PendingReply(
        CompletableFuture.completedFuture(null),
        () -> encoded,
        encoded == null ? 0 : encoded.remaining());
  }

  static ByteBuffer encode(RequestHeader request, ApiMessage body, short version) {
    ResponseHeader header = request.toResponseHeader();
    return RequestUtils.serialize(header.data(), header.headerVersion(), body, version);
  }
}

package io.headwater.kafka;

import io.headwater.core.text.Sizes;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.ApiKeys;
import org.jspecify.annotations.Nullable;

/** Cuts a connection's bytes into frames. Its memory follows what arrived, not what was claimed. */
final class RequestFramer {
  /** The limit on every request but Produce. */
  private static final int SMALL_REQUEST_BYTES = 256 * Sizes.KB;

  /** The limit on any request before its sender has signed in. */
  private static final int PRE_AUTH_REQUEST_BYTES = 16 * Sizes.KB;

  /** Kafka's own default limit. A request past both that and ours is not even skipped. */
  private static final int MAX_SKIPPED_BYTES = 100 * Sizes.MB;

  /** Enough of an oversized Produce request to name its topic in the refusal. */
  private static final int OVERSIZED_START_BYTES = 4 * Sizes.KB;

  private static final int SHORTEST_REQUEST_BYTES = 10;
  private static final String NOT_KAFKA = "what it sent is not a Kafka request";
  private static final byte[] NOTHING = {};

  private final int requestBytes;
  private final Predicate<ApiKeys> allowsFullSize;

  /** A frame's first bytes: its length, its API and its version. */
  private final ByteBuffer start = ByteBuffer.allocate(8);

  private byte[] bytes = NOTHING;
  private int length;
  private int keptLength;
  private int received;
  private long begunNanos = System.nanoTime();
  private boolean awaitsFirstFrame = true;
  private boolean expectsBare;
  private @Nullable String abortReason;

  /** The predicate sees each request as it begins, and says whether it may have the full size. */
  RequestFramer(int requestBytes, Predicate<ApiKeys> allowsFullSize) {
    this.requestBytes = requestBytes;
    this.allowsFullSize = allowsFullSize;
  }

  /** Why nothing more can be read, after a frame that was handed over before its end; or null. */
  @Nullable String abortReason() {
    return abortReason;
  }

  /** Consumes input up to the end of a frame, and returns null if the input ends first. */
  @Nullable RequestFrame next(ByteBuf input) throws BadRequest {
    if (start.hasRemaining() && !readStart(input)) {
      return null;
    }
    int arrived = Math.min(input.readableBytes(), length - received);
    int kept = Math.max(0, Math.min(arrived, keptLength - received));
    if (kept > 0) {
      reserve(received + kept);
      input.readBytes(bytes, received, kept);
    }
    input.skipBytes(arrived - kept);
    received += arrived;
    if (received < length && abortReason == null) {
      return null;
    }
    byte[] whole =
        abortReason == null ? bytes : Arrays.copyOf(bytes, Math.min(received, keptLength));
    RequestFrame frame = new RequestFrame(whole, length, expectsBare);
    expectsBare =
        !expectsBare && start.getShort(4) == ApiKeys.SASL_HANDSHAKE.id && start.getShort(6) == 0;
    discard();
    return frame;
  }

  /** Whether the peer has sent any byte, which a probe of the port does not. */
  boolean hasSpoken() {
    return isMidFrame() || !awaitsFirstFrame;
  }

  boolean isMidFrame() {
    return start.position() > 0;
  }

  /** How long the sender has owed the rest of a frame, or its first one. */
  long waitedNanos(long nowNanos) {
    return isMidFrame() || awaitsFirstFrame ? nowNanos - begunNanos : 0;
  }

  long heldBytes() {
    return bytes.length;
  }

  void discard() {
    start.clear().limit(expectsBare ? Integer.BYTES : start.capacity());
    bytes = NOTHING;
    awaitsFirstFrame = false;
  }

  private boolean readStart(ByteBuf input) throws BadRequest {
    if (!isMidFrame() && input.isReadable()) {
      begunNanos = System.nanoTime();
    }
    while (start.hasRemaining() && input.isReadable()) {
      start.put(input.readByte());
    }
    if (start.position() < Integer.BYTES) {
      return false;
    }
    length = start.getInt(0);
    checkLength();
    if (start.hasRemaining()) {
      return false;
    }
    keptLength =
        expectsBare || fits(start.getShort(4))
            ? length
            : Math.min(requestBytes, OVERSIZED_START_BYTES);
    received = start.position() - Integer.BYTES;
    bytes = new byte[(int) Math.min(keptLength, received + 2L * input.readableBytes())];
    start.get(Integer.BYTES, bytes, 0, received);
    return true;
  }

  private void checkLength() throws BadRequest {
    boolean isPossible =
        expectsBare
            ? length >= 0 && length <= PRE_AUTH_REQUEST_BYTES
            : length >= SHORTEST_REQUEST_BYTES;
    if (!isPossible) {
      throw new BadRequest(NOT_KAFKA);
    }
    if (start.hasRemaining() && isPastSkipping()) {
      throw new BadRequest("a request is over " + Sizes.format(requestBytes));
    }
  }

  /** Whether a request is within its size limit. An oversized one throws, unless it is Produce. */
  private boolean fits(short id) throws BadRequest {
    if (!ApiKeys.hasId(id)) {
      throw new BadRequest(NOT_KAFKA + " that the gateway knows: its API key is " + id);
    }
    ApiKeys api = ApiKeys.forId(id);
    boolean needsSignIn = !allowsFullSize.test(api);
    int usual = api == ApiKeys.PRODUCE ? requestBytes : SMALL_REQUEST_BYTES;
    int limit = Math.min(requestBytes, needsSignIn ? PRE_AUTH_REQUEST_BYTES : usual);
    if (length <= limit) {
      return true;
    }
    String which = needsSignIn ? ", the limit before signing in" : "";
    String reason = api.name + " v" + start.getShort(6) + " is over " + Sizes.format(limit) + which;
    if (api != ApiKeys.PRODUCE) {
      throw new BadRequest(reason);
    }
    if (needsSignIn || isPastSkipping()) {
      abortReason = reason;
    }
    return false;
  }

  private boolean isPastSkipping() {
    return length > Math.max(requestBytes, MAX_SKIPPED_BYTES);
  }

  private void reserve(int needed) {
    if (needed > bytes.length) {
      // Doubling a large frame would overshoot the budget by as much again.
      long spare = Math.min(needed, Math.max(Sizes.MB, needed / 8));
      bytes = Arrays.copyOf(bytes, (int) Math.min(keptLength, needed + spare));
    }
  }
}

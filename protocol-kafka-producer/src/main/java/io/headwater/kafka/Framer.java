package io.headwater.kafka;

import io.headwater.core.model.Sizes;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.kafka.common.protocol.ApiKeys;
import org.jspecify.annotations.Nullable;

/** Cuts a connection's bytes into frames. Its memory follows what arrived, not what was claimed. */
final class Framer {
  /** The limit on every request but Produce. */
  static final int SMALL_REQUEST_BYTES = 256 * Sizes.KB;

  /** Enough of an oversized Produce request to name its topic in the refusal. */
  private static final int OVERSIZED_START_BYTES = 4 * Sizes.KB;

  private static final int SHORTEST_REQUEST_BYTES = 10;
  private static final int TLS_HANDSHAKE = 0x1603;
  private static final byte[] NOTHING = {};

  private final int requestBytes;

  /** The length, the API and the version. */
  private final ByteBuffer start = ByteBuffer.allocate(8);

  private byte[] bytes = NOTHING;
  private int length;
  private int keptLength;
  private int received;
  private long begunNanos = System.nanoTime();
  private boolean awaitsFirstFrame = true;

  Framer(int requestBytes) {
    this.requestBytes = requestBytes;
  }

  /** Consumes input up to the end of a frame, and returns null if the input ends first. */
  @Nullable Frame next(ByteBuf input) throws BadRequest {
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
    if (received < length) {
      return null;
    }
    Frame frame = new Frame(bytes, length);
    discard();
    return frame;
  }

  boolean isMidFrame() {
    return start.position() > 0;
  }

  /** How long the sender has owed the rest of a frame, or its first one. */
  long owedNanos(long nowNanos) {
    return isMidFrame() || awaitsFirstFrame ? nowNanos - begunNanos : 0;
  }

  long heldBytes() {
    return bytes.length;
  }

  /** Forgets the frame under way. */
  void discard() {
    start.clear();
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
    if (start.hasRemaining()) {
      return false;
    }
    length = start.getInt(0);
    checkStart(start.getShort(4));
    keptLength = length <= requestBytes ? length : Math.min(requestBytes, OVERSIZED_START_BYTES);
    received = 4;
    bytes = new byte[(int) Math.min(keptLength, received + 2L * input.readableBytes())];
    start.get(4, bytes, 0, received);
    return true;
  }

  private void checkStart(short api) throws BadRequest {
    if (start.getShort(0) == TLS_HANDSHAKE) {
      throw new BadRequest("it began with a TLS handshake, and this listener is plain text");
    }
    if (length < SHORTEST_REQUEST_BYTES || !ApiKeys.hasId(api)) {
      throw new BadRequest("what it sent is not a Kafka request");
    }
    int limit = Math.min(SMALL_REQUEST_BYTES, requestBytes);
    if (api != ApiKeys.PRODUCE.id && length > limit) {
      throw new BadRequest(
          ApiKeys.forId(api).name + " v" + start.getShort(6) + " is over " + Sizes.format(limit));
    }
  }

  private void reserve(int needed) {
    if (needed > bytes.length) {
      // Doubling a large frame would overshoot the budget by as much again.
      long spare = Math.min(needed, Math.max(Sizes.MB, needed / 8));
      bytes = Arrays.copyOf(bytes, (int) Math.min(keptLength, needed + spare));
    }
  }
}

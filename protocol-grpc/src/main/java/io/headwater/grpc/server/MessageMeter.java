package io.headwater.grpc.server;

import io.headwater.core.model.Refusal;
import io.netty.buffer.ByteBufAllocator;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a call's bytes to the library's deframer, and tracks how many the deframer holds.
 *
 * <p>It follows the messages' prefixes, to check each one and to feed one message at a time. The
 * library would take an unknown compression flag for none, and would copy the rest of a chunk once
 * for every message in it.
 */
final class MessageMeter {
  static final int PREFIX_BYTES = 5;

  private static final Buffer EMPTY_MESSAGE = Buffer.buffer(new byte[PREFIX_BYTES]);

  private final int maxBytes;
  private final boolean allowsGzip;
  private final ByteBuffer prefix = ByteBuffer.allocate(PREFIX_BYTES);
  private Handler<Buffer> deframer;
  private @Nullable Buffer lastPayload;
  private int unfinishedBytes;

  MessageMeter(CallRouter.Routed routed, int maxBytes) {
    this.maxBytes = maxBytes;
    this.allowsGzip = "gzip".equals(routed.call().encoding());
    this.deframer = routed.deframer();
    // Unlike handler(), this leaves a message compressed. It runs within the deframer's call.
    routed.call().messageHandler(message -> lastPayload = message.payload());
  }

  /** Gives {@code messages} each message that the chunk completes. */
  void feed(Buffer chunk, Consumer<ReceivedMessage> messages) throws Refusal {
    int fed = 0;
    boolean continuesAMessage = unfinishedBytes > 0;
    try {
      long chargedBytes = heldBytes();
      for (int end = scan(chunk, 0); end >= 0; end = scan(chunk, end)) {
        deframer.handle(chunk.slice(fed, end));
        byte[] payload = Objects.requireNonNull(lastPayload).getBytes();
        messages.accept(new ReceivedMessage(payload, prefix.get(0) == 1, chargedBytes));
        chargedBytes = 0;
        fed = end;
      }
    } finally {
      if (fed > 0) {
        // Displace the last message, which the library would keep for days on an idle stream.
        deframer.handle(EMPTY_MESSAGE);
      }
    }
    if (fed < chunk.length()) {
      // The library keeps a message's first piece as it is, and with it all that lies behind a
      // slice.
      deframer.handle(continuesAMessage && fed == 0 ? chunk : chunk.getBuffer(fed, chunk.length()));
    }
  }

  /** The bytes that have come of a message that is not yet whole. */
  int unfinishedBytes() {
    return unfinishedBytes;
  }

  /** The memory that an unfinished message takes in the library's buffer, which grows in steps. */
  long heldBytes() {
    int capacity =
        ByteBufAllocator.DEFAULT.calculateNewCapacity(unfinishedBytes, Integer.MAX_VALUE);
    // The budget allows an overdraft of one largest request.
    return unfinishedBytes == 0 ? 0 : Math.min(capacity, (long) maxBytes + PREFIX_BYTES);
  }

  /** Drops the reference to the deframer, which frees its buffer. */
  void close() {
    deframer = ignored -> {};
    unfinishedBytes = 0;
  }

  /** Returns where in the chunk the next message ends, or -1 if it goes on past the chunk. */
  private int scan(Buffer chunk, int from) throws Refusal {
    int at = from;
    while (unfinishedBytes < PREFIX_BYTES) {
      if (at == chunk.length()) {
        return -1;
      }
      prefix.put(unfinishedBytes++, chunk.getByte(at++));
    }
    checkPrefix();
    int missing = prefix.getInt(1) - (unfinishedBytes - PREFIX_BYTES);
    if (missing > chunk.length() - at) {
      unfinishedBytes += chunk.length() - at;
      return -1;
    }
    unfinishedBytes = 0;
    return at + missing;
  }

  private void checkPrefix() throws Refusal {
    byte flag = prefix.get(0);
    if (flag != 0 && !(flag == 1 && allowsGzip)) {
      throw Refusal.undecodable("a message is marked as compressed, but not with gzip");
    }
    int length = prefix.getInt(1);
    if (length < 0 || length > maxBytes) {
      throw ReceivedMessage.tooLarge(
          "a message of " + Integer.toUnsignedString(length) + " bytes", maxBytes);
    }
  }
}

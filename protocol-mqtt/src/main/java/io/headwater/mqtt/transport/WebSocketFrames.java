package io.headwater.mqtt.transport;

import io.headwater.mqtt.packet.CloseReason;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameEncoder;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * Turns WebSocket frames into a stream of bytes, and back. A frame's bytes pass on as they arrive:
 * Netty's decoder would hold each frame whole, outside the byte budget.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A socket whose write fails also ends its input.
public final class WebSocketFrames extends ChannelDuplexHandler {
  private static final int FINAL = 0x80;
  private static final int RESERVED = 0x70;
  private static final int OPCODE = 0x0F;
  private static final int MASKED = 0x80;
  private static final int CONTINUATION = 0;
  private static final int TEXT = 1;
  private static final int BINARY = 2;
  private static final int CLOSE = 8;
  private static final int PING = 9;
  private static final int PONG = 10;
  private static final int MAX_SHORT_LENGTH = 125;
  private static final int LENGTH_IN_2_BYTES = 126;
  private static final int LENGTH_IN_8_BYTES = 127;
  private static final int MASK_BYTES = 4;
  private static final int MAX_HEADER_BYTES = 14;
  private static final int NORMAL_CLOSURE = 1000;

  private final int maxFrameBytes;
  private final Consumer<CloseReason> end;
  private final ByteBuffer header = ByteBuffer.allocate(MAX_HEADER_BYTES);
  private final ByteArrayOutputStream control = new ByteArrayOutputStream(0);
  private int frameBytes;
  private int unmaskedBytes;
  private boolean open;
  private boolean inputOver;

  WebSocketFrames(int maxFrameBytes, Consumer<CloseReason> end) {
    this.maxFrameBytes = maxFrameBytes;
    this.end = end;
  }

  /** Netty's encoder writes the frames. */
  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    context.pipeline().addBefore(context.name(), null, new WebSocket13FrameEncoder(false));
  }

  /** Notes that the upgrade has been answered. */
  void open() {
    open = true;
  }

  void sendClose(ChannelHandlerContext context) {
    if (open) {
      open = false;
      context.writeAndFlush(new CloseWebSocketFrame(NORMAL_CLOSURE, ""));
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf input = (ByteBuf) message;
    try {
      while (input.isReadable() && !inputOver) {
        if (hasWholeHeader()) {
          readPayload(context, input);
        } else {
          header.put(input.readByte());
          if (hasWholeHeader()) {
            beginFrame(context);
          }
        }
      }
    } finally {
      input.release();
    }
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    ByteBuf bytes = (ByteBuf) message;
    context.write(bytes.isReadable() ? new BinaryWebSocketFrame(bytes) : bytes, promise);
  }

  private boolean hasWholeHeader() {
    int lengthBytes =
        switch (header.get(1) & ~MASKED & 0xFF) {
          case LENGTH_IN_2_BYTES -> 2;
          case LENGTH_IN_8_BYTES -> 8;
          default -> 0;
        };
    return header.position() == 2 + lengthBytes + (isMasked() ? MASK_BYTES : 0);
  }

  private boolean isMasked() {
    return (header.get(1) & MASKED) != 0;
  }

  private int opcode() {
    return header.get(0) & OPCODE;
  }

  /** Like Mosquitto, this takes text frames, and frames with no mask. */
  private boolean isData() {
    return opcode() == TEXT || opcode() == BINARY || opcode() == CONTINUATION;
  }

  private void beginFrame(ChannelHandlerContext context) {
    int digit = header.get(1) & ~MASKED & 0xFF;
    long length =
        switch (digit) {
          case LENGTH_IN_2_BYTES -> header.getChar(2);
          case LENGTH_IN_8_BYTES -> header.getLong(2);
          default -> digit;
        };
    boolean isControl =
        opcode() >= CLOSE
            && opcode() <= PONG
            && (header.get(0) & FINAL) != 0
            && length <= MAX_SHORT_LENGTH;
    if ((header.get(0) & RESERVED) != 0 || !(isData() || isControl)) {
      endInput(CloseReason.refused("a WebSocket frame is malformed, or uses an extension"));
    } else if (length < 0 || length > maxFrameBytes) {
      endInput(CloseReason.refused("a WebSocket frame may have " + maxFrameBytes + " bytes"));
    } else {
      frameBytes = (int) length;
      unmaskedBytes = 0;
      finishFrameIfWhole(context);
    }
  }

  private void readPayload(ChannelHandlerContext context, ByteBuf input) {
    byte[] bytes = new byte[Math.min(frameBytes - unmaskedBytes, input.readableBytes())];
    input.readBytes(bytes);
    int maskAt = header.position() - MASK_BYTES;
    if (isMasked()) {
      for (int index = 0; index < bytes.length; index++) {
        bytes[index] ^= header.get(maskAt + (unmaskedBytes + index) % MASK_BYTES);
      }
    }
    unmaskedBytes += bytes.length;
    if (isData()) {
      context.fireChannelRead(Unpooled.wrappedBuffer(bytes));
    } else {
      control.writeBytes(bytes);
    }
    finishFrameIfWhole(context);
  }

  private void finishFrameIfWhole(ChannelHandlerContext context) {
    if (unmaskedBytes < frameBytes) {
      return;
    }
    if (opcode() == PING) {
      context.write(new PongWebSocketFrame(Unpooled.wrappedBuffer(control.toByteArray())));
    } else if (opcode() == CLOSE) {
      endInput(CloseReason.GONE);
    }
    control.reset();
    header.clear();
  }

  private void endInput(CloseReason why) {
    inputOver = true;
    end.accept(why);
  }
}

package io.headwater.mqtt.packet;

import com.hivemq.mqtt.message.MessageType;
import io.headwater.core.limits.Limits;
import io.headwater.core.text.Sizes;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a socket's bytes into whole packets for HiveMQ's decoder, which therefore holds nothing. The
 * one unfinished packet is here, where the budget sees it, and grows only as its bytes arrive.
 */
public final class MqttFramer extends ChannelInboundHandlerAdapter {
  /** A packet that was skipped without being decoded, known only by its first byte. */
  public record Skipped(int header) {
    public MessageType type() {
      return MessageType.valueOf(PacketFormat.type(header));
    }
  }

  /** A marker that the framer passes on after the packets of each read. */
  public enum Read {
    DONE
  }

  private static final int MAX_HEADER_BYTES = 5;

  private static final int UNKNOWN = -1;
  private static final int MAX_SPARE_BYTES = 64 * Sizes.KB;

  private final int maxPublishBytes;
  private final BooleanSupplier isVersion5;
  private @Nullable ByteBuf partial;
  private int bytesToSkip;
  private int lastPacketBytes;
  private long packetsBegun;
  private boolean discarding;
  private boolean sawConnect;
  private boolean afterZero;

  public MqttFramer(Limits limits, BooleanSupplier isVersion5) {
    this.isVersion5 = isVersion5;
    this.maxPublishBytes = maxPublishBytes(limits);
  }

  public static int maxPublishBytes(Limits limits) {
    return (int)
        Math.min((long) limits.recordBytes() + PacketFormat.MAX_CONTROL_BYTES, (1 << 28) - 1);
  }

  /** Reads the first of the whole packets that the framer has passed on. */
  public static ByteBuf readPacket(ByteBuf packets) {
    return packets.readSlice(packetLength(packets, packets.readerIndex()));
  }

  public long heldBytes() {
    return partial == null ? 0 : partial.capacity();
  }

  /** A number that identifies the unfinished packet; 0 if there is none. */
  public long unfinishedPacket() {
    return partial == null ? 0 : packetsBegun;
  }

  /** The size of the packet that is being decoded, unless that is a PUBLISH. */
  public int lastPacketBytes() {
    return lastPacketBytes;
  }

  /** Skips every packet from now on. */
  public void discard() {
    discarding = true;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf input = (ByteBuf) message;
    try {
      while (input.isReadable()) {
        if (bytesToSkip > 0) {
          int skipped = Math.min(bytesToSkip, input.readableBytes());
          input.skipBytes(skipped);
          bytesToSkip -= skipped;
        } else if (partial != null) {
          continuePacket(context, partial, input);
        } else {
          beginPacket(context, input);
        }
      }
    } finally {
      input.release();
    }
    context.fireChannelRead(Read.DONE);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    if (partial != null) {
      partial.release();
      partial = null;
    }
  }

  private void beginPacket(ChannelHandlerContext context, ByteBuf input) {
    int start = input.readerIndex();
    int header = input.getUnsignedByte(start);
    int type = PacketFormat.type(header);
    int length = packetLength(input, start);
    // Firmware that sends a C string sends its final zero too, which Mosquitto passes over.
    afterZero = header == 0 && sawConnect && !afterZero;
    if (afterZero) {
      input.skipBytes(1);
    } else if (sawConnect ? type == 0 : type != PacketFormat.CONNECT) {
      // These bytes are not MQTT, so no length in them can be trusted.
      bytesToSkip = Integer.MAX_VALUE;
      context.fireChannelRead(new Skipped(header));
    } else if (length != UNKNOWN && mustSkip(header, length)) {
      bytesToSkip = length;
      context.fireChannelRead(new Skipped(header));
    } else if (length == UNKNOWN || length > input.readableBytes()) {
      packetsBegun++;
      ByteBuf pieces = context.alloc().compositeBuffer(Integer.MAX_VALUE);
      partial = pieces.capacity(MAX_HEADER_BYTES).writeByte(input.readByte());
    } else {
      pass(context, input.readRetainedSlice(Math.max(length, wholePublishes(input))), length);
    }
  }

  /** The bytes of the whole PUBLISH packets at the front, which the decoder takes in one go. */
  private int wholePublishes(ByteBuf input) {
    int at = input.readerIndex();
    while (at < input.writerIndex()
        && PacketFormat.type(input.getUnsignedByte(at)) == PacketFormat.PUBLISH) {
      int length = packetLength(input, at);
      if (length == UNKNOWN || length > input.writerIndex() - at) {
        break;
      }
      at += length;
    }
    return at - input.readerIndex();
  }

  private void continuePacket(ChannelHandlerContext context, ByteBuf packet, ByteBuf input) {
    int length = packetLength(packet, 0);
    if (length == UNKNOWN) {
      length = packetLength(packet.writeByte(input.readByte()), 0);
    } else if (!discarding) {
      int count = Math.min(length - packet.writerIndex(), input.readableBytes());
      makeRoom(packet, count, length);
      packet.writeBytes(input, count);
    }
    if (length == UNKNOWN) {
      return;
    }
    int header = packet.getUnsignedByte(0);
    boolean whole = packet.writerIndex() == length;
    if (mustSkip(header, length) || (whole && hasHugeProperties(packet))) {
      partial = null;
      bytesToSkip = length - packet.writerIndex();
      packet.release();
      context.fireChannelRead(new Skipped(header));
    } else if (whole) {
      partial = null;
      pass(context, packet, length);
    }
  }

  private void pass(ChannelHandlerContext context, ByteBuf packets, int length) {
    sawConnect = true;
    lastPacketBytes = length;
    context.fireChannelRead(packets);
  }

  /** Adds a piece from the pool, so that a large packet is never copied and leaves no garbage. */
  private static void makeRoom(ByteBuf packet, int count, int length) {
    if (packet.writableBytes() < count) {
      int needed = packet.writerIndex() + count;
      packet.capacity(Math.min(length, needed + Math.min(needed, MAX_SPARE_BYTES)));
    }
  }

  private boolean mustSkip(int header, int length) {
    boolean isPublish = PacketFormat.type(header) == PacketFormat.PUBLISH;
    return discarding || length > (isPublish ? maxPublishBytes : PacketFormat.MAX_CONTROL_BYTES);
  }

  /** Whether a PUBLISH has too many property bytes: tiny ones decode to ten times their size. */
  private boolean hasHugeProperties(ByteBuf packet) {
    if (packet.writerIndex() <= PacketFormat.MAX_CONTROL_BYTES || !isVersion5.getAsBoolean()) {
      return false;
    }
    int topicAt = PacketFormat.blockStart(packet, 1);
    int packetIdBytes = PacketFormat.qos(packet.getByte(0)) == 0 ? 0 : 2;
    int propertiesAt = topicAt + 2 + packet.getUnsignedShort(topicAt) + packetIdBytes;
    return PacketFormat.blockEnd(packet, propertiesAt) >= PacketFormat.MAX_CONTROL_BYTES;
  }

  /** A packet's length with its header. A malformed header counts as a packet, to be refused. */
  private static int packetLength(ByteBuf bytes, int start) {
    int end = PacketFormat.blockEnd(bytes, start + 1);
    if (end == PacketFormat.INCOMPLETE) {
      return UNKNOWN;
    }
    return end == PacketFormat.MALFORMED ? MAX_HEADER_BYTES : end - start;
  }
}

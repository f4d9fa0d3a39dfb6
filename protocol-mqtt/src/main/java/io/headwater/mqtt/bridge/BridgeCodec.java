package io.headwater.mqtt.bridge;

import static io.headwater.mqtt.packet.PacketFormat.MAX_CONTROL_BYTES;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.packet.PacketFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.CodecException;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.buffer.Buffer;
import java.net.ProtocolException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns one connection's bytes into packets, and back.
 *
 * <p>Netty's decoder gives up for good at a packet that is too large or malformed, and the broker
 * would send such a PUBLISH again at every reconnect. So packets are framed here, and a bad PUBLISH
 * comes out marked as unstorable, so that it can be acknowledged. Of an oversized one, only the
 * start is held.
 */
final class BridgeCodec {
  private static final UnpooledByteBufAllocator HEAP = new UnpooledByteBufAllocator(false);

  /** Gets the packets, in order. */
  interface Receiver {
    void onPublish(ReceivedPublish received);

    void onPacket(MqttMessage packet);
  }

  private final MqttConnectMessage connect;
  private final int payloadBytes;
  private final int keptBytes;
  private EmbeddedChannel netty = new EmbeddedChannel();
  private ByteBuf unread = Unpooled.buffer(0);
  private boolean sawConnAck;
  private @Nullable ReceivedPublish oversized;
  private int bytesToSkip;

  BridgeCodec(MqttConnectMessage connect, int payloadBytes) {
    this.connect = connect;
    this.payloadBytes = payloadBytes;
    this.keptBytes = Math.min(payloadBytes, Intake.CUT_BYTES);
  }

  /** Returns the CONNECT, from which a new decoder also learns the version. */
  Buffer begin() {
    netty =
        new EmbeddedChannel(
            MqttEncoder.INSTANCE, new MqttDecoder(payloadBytes + 2 * MAX_CONTROL_BYTES));
    netty.config().setAllocator(HEAP);
    return encode(connect);
  }

  Buffer encode(MqttMessage packet) {
    netty.writeOutbound(packet);
    ByteBuf encoded = netty.readOutbound();
    Buffer bytes = Buffer.buffer(ByteBufUtil.getBytes(encoded));
    encoded.release();
    return bytes;
  }

  int heldBytes() {
    return unread.readableBytes();
  }

  void read(byte[] bytes, Receiver receiver) throws ProtocolException {
    unread.writeBytes(bytes);
    boolean more = true;
    while (more && unread.isReadable()) {
      more = oversized == null ? next(receiver) : skip(oversized, receiver);
    }
    if (unread.readerIndex() > 0) {
      // Copy the rest, to free the room that a large message took.
      unread = Unpooled.buffer(unread.readableBytes()).writeBytes(unread);
    }
  }

  private boolean skip(ReceivedPublish received, Receiver receiver) {
    int skipped = Math.min(bytesToSkip, unread.readableBytes());
    unread.skipBytes(skipped);
    bytesToSkip -= skipped;
    if (bytesToSkip == 0) {
      oversized = null;
      receiver.onPublish(received);
    }
    return true;
  }

  /** Reads the next packet, or returns false if it needs more bytes. */
  private boolean next(Receiver receiver) throws ProtocolException {
    int start = unread.readerIndex();
    int type = PacketFormat.type(unread.getUnsignedByte(start));
    require(sawConnAck || type == PacketFormat.CONNACK, "its first packet is no CONNACK");
    int end = PacketFormat.blockEnd(unread, start + 1);
    require(end != PacketFormat.MALFORMED, "a packet's length has more than four bytes");
    if (end == PacketFormat.INCOMPLETE) {
      return false;
    }
    int body = PacketFormat.blockStart(unread, start + 1);
    int length = end - body;
    boolean isPublish = type == PacketFormat.PUBLISH;
    require(isPublish || length <= MAX_CONTROL_BYTES, "a control packet is over 128KB");
    int size = end - start;
    if (length > payloadBytes + MAX_CONTROL_BYTES) {
      if (unread.writerIndex() < body + MAX_CONTROL_BYTES + keptBytes) {
        return false;
      }
      oversized = unstorable(body, length, tooLarge(length));
      bytesToSkip = size;
      return true;
    }
    if (size > unread.readableBytes()) {
      return false;
    }
    sawConnAck = true;
    MqttMessage packet =
        type == PacketFormat.CONNACK && length == 2 ? oldConnAck(body) : decode(size);
    if (isPublish) {
      receiver.onPublish(toReceived(packet, body, length));
    } else if (packet != null) {
      receiver.onPacket(packet);
    } else {
      throw new ProtocolException("a packet of type " + type + " is malformed");
    }
    unread.skipBytes(size);
    return true;
  }

  /** A broker that lacks version 5 says so in the form of 3.1.1, which Netty does not expect. */
  private @Nullable MqttMessage oldConnAck(int body) {
    try {
      return MqttMessageBuilders.connAck()
          .sessionPresent(unread.getByte(body) == 1)
          .returnCode(MqttConnectReturnCode.valueOf(unread.getByte(body + 1)))
          .build();
    } catch (IllegalArgumentException unknownCode) {
      return null;
    }
  }

  /** Decodes the next packet, or returns null if it is malformed. */
  private @Nullable MqttMessage decode(int size) {
    ByteBuf frame =
        Unpooled.wrappedBuffer(unread.array(), unread.arrayOffset() + unread.readerIndex(), size);
    MqttMessage packet;
    try {
      netty.writeInbound(frame);
      packet = netty.readInbound();
    } catch (CodecException malformed) {
      packet = null;
    }
    if (packet == null
        || packet.decoderResult().isFailure()
        || frame.isReadable()
        || !netty.inboundMessages().isEmpty()) {
      ReferenceCountUtil.release(packet);
      begin();
      return null;
    }
    return packet;
  }

  private ReceivedPublish toReceived(@Nullable MqttMessage packet, int body, int length)
      throws ProtocolException {
    try {
      if (!(packet instanceof MqttPublishMessage publish)) {
        String reason = "its topic or its properties are malformed";
        return unstorable(body, length, new Refusal(Refusal.Kind.UNDECODABLE, reason));
      }
      int payload = publish.payload().readableBytes();
      if (payload > payloadBytes || length - payload > MAX_CONTROL_BYTES) {
        return unstorable(body, length, tooLarge(length));
      }
      int packetId = publish.variableHeader().packetId();
      int subscriptionId = BridgePackets.subscriptionId(publish);
      return new ReceivedPublish(
          flags(), packetId, subscriptionId, BridgePackets.message(publish), null);
    } finally {
      ReferenceCountUtil.release(packet);
    }
  }

  /** Reads just the topic, the packet id and the start of the payload. */
  private ReceivedPublish unstorable(int body, int length, Refusal why) throws ProtocolException {
    int qos = PacketFormat.qos(flags());
    require(qos < 3 && length >= 2, "a PUBLISH is malformed");
    int topicBytes = unread.getUnsignedShort(body);
    int headBytes = 2 + topicBytes + (qos == 0 ? 0 : 2);
    require(headBytes <= length, "a PUBLISH is malformed");
    int end = body + Math.min(length, MAX_CONTROL_BYTES + keptBytes);
    int start = payloadStart(body + headBytes, end);
    byte[] payload = ByteBufUtil.getBytes(unread, start, Math.min(keptBytes, end - start));
    String topic = unread.toString(body + 2, topicBytes, UTF_8);
    int packetId = qos == 0 ? 0 : unread.getUnsignedShort(body + 2 + topicBytes);
    return new ReceivedPublish(
        flags(), packetId, 0, new Message(topic, null, List.of(), payload), why);
  }

  /** Skips version 5's properties, which may hold a credential. {@code end} if they do not end. */
  private int payloadStart(int properties, int end) {
    if (connect.variableHeader().version() != MqttVersion.MQTT_5.protocolLevel()) {
      return properties;
    }
    int propertiesEnd = PacketFormat.blockEnd(unread, properties);
    return propertiesEnd < 0 ? end : Math.min(end, propertiesEnd);
  }

  private int flags() {
    return unread.getByte(unread.readerIndex()) & 0x0F;
  }

  private Refusal tooLarge(int length) {
    String reason =
        "the message has %s bytes; limits.record_size allows %s for its payload, and the rest may"
            + " have 128KB";
    return new Refusal(
        Refusal.Kind.TOO_LARGE, reason.formatted(length, Sizes.format(payloadBytes)));
  }

  private static void require(boolean condition, String otherwise) throws ProtocolException {
    if (!condition) {
      throw new ProtocolException(otherwise);
    }
  }
}

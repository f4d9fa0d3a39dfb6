package io.headwater.mqtt.hivemq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.codec.encoder.mqtt5.MqttVariableByteInteger;
import com.hivemq.mqtt.message.MessageType;
import com.hivemq.mqtt.message.ProtocolVersion;
import com.hivemq.mqtt.message.mqtt5.MessageProperties;
import com.hivemq.util.Topics;
import io.headwater.mqtt.packet.PacketFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites packets that break the standard in a way that Mosquitto tolerates and HiveMQ does not.
 * No repair changes a topic, a payload or a property that is stored.
 *
 * <p>A method that reads a field throws IndexOutOfBoundsException if the packet ends inside it.
 */
final class PacketRepairs {
  private static final int TYPE = 0xF0;
  private static final int DUP = 0x08;
  private static final int QOS = 0x06;
  private static final int QOS_1 = 0x02;
  private static final int NO_LOCAL = 0x04;
  private static final int UNSPECIFIED_ERROR = 0x80;

  private PacketRepairs() {}

  static MessageType typeOf(ByteBuf packet) {
    return MessageType.valueOf(PacketFormat.type(packet.getUnsignedByte(packet.readerIndex())));
  }

  /** The packet as it was meant, no bytes if it means nothing, or null if there is no repair. */
  static @Nullable ByteBuf of(ByteBuf packet, ProtocolVersion version) {
    MessageType type = typeOf(packet);
    int header = packet.readUnsignedByte();
    boolean version5 = version == ProtocolVersion.MQTTv5;
    try {
      ByteBuf body = body(packet);
      return switch (type) {
        case PUBLISH -> publish(header, body, version5);
        case PUBACK, PUBCOMP -> packet(header & TYPE, body.readSlice(2));
        case PUBREC -> pubrec(header, body, version5);
        case PUBREL -> packet(header, body.readSlice(2));
        case SUBSCRIBE, UNSUBSCRIBE -> subscription(type, header, body, version);
        case PINGREQ -> packet(header & TYPE);
        case PINGRESP, SUBACK, UNSUBACK -> Unpooled.EMPTY_BUFFER;
        default -> null;
      };
    } catch (IndexOutOfBoundsException cutShort) {
      return null;
    }
  }

  /** Reads the remaining length, which may be padded, and returns what follows it. */
  static ByteBuf body(ByteBuf packet) {
    return packet.readerIndex(PacketFormat.blockStart(packet, packet.readerIndex()));
  }

  /** Reads text or binary data, and returns it with its length in front. */
  static ByteBuf field(ByteBuf body) {
    return body.readSlice(2 + body.getUnsignedShort(body.readerIndex()));
  }

  static String text(ByteBuf field) {
    return field.toString(2, field.writerIndex() - 2, UTF_8);
  }

  static ByteBuf packet(int header, ByteBuf... parts) {
    return prefixed(Unpooled.buffer(5).writeByte(header), parts);
  }

  /** Reads a list of properties, and returns it without those that Mosquitto overlooks. */
  static ByteBuf properties(ByteBuf body) {
    ByteBuf all = body.readSlice(variableInteger(body));
    ByteBuf kept = Unpooled.buffer(all.readableBytes());
    while (all.isReadable()) {
      int id = all.readUnsignedByte();
      ByteBuf value = all.readSlice(valueBytes(id, all.slice()));
      if (!isOverlooked(id, value)) {
        kept.writeByte(id).writeBytes(value);
      }
    }
    return prefixed(Unpooled.buffer(4), kept);
  }

  private static ByteBuf publish(int header, ByteBuf body, boolean version5) {
    boolean qos0 = (header & QOS) == 0;
    ByteBuf topic = field(body);
    ByteBuf packetId = body.readSlice(qos0 ? 0 : 2);
    ByteBuf properties = version5 ? properties(body) : Unpooled.EMPTY_BUFFER;
    return packet(qos0 ? header & ~DUP : header, topic, packetId, properties, body);
  }

  private static ByteBuf pubrec(int header, ByteBuf body, boolean version5) {
    ByteBuf repaired = Unpooled.buffer(3).writeBytes(body, 2);
    if (version5 && body.isReadable() && body.readUnsignedByte() >= UNSPECIFIED_ERROR) {
      repaired.writeByte(UNSPECIFIED_ERROR);
    }
    return packet(header & TYPE, repaired);
  }

  private static @Nullable ByteBuf subscription(
      MessageType type, int header, ByteBuf body, ProtocolVersion version) {
    if (version == ProtocolVersion.MQTTv3_1) {
      // Version 3.1 sets DUP when it repeats the request, and allows one with no filter.
      return body.readableBytes() == 2
          ? Unpooled.EMPTY_BUFFER
          : packet((header & TYPE) | QOS_1, body);
    }
    if (version != ProtocolVersion.MQTTv5 || type != MessageType.SUBSCRIBE) {
      return null;
    }
    ByteBuf repaired = Unpooled.copiedBuffer(body).skipBytes(2);
    repaired.readSlice(variableInteger(repaired));
    while (repaired.isReadable()) {
      boolean shared = Topics.isSharedSubscriptionTopic(text(field(repaired)));
      int options = repaired.readByte();
      repaired.setByte(repaired.readerIndex() - 1, shared ? options & ~NO_LOCAL : options);
    }
    return packet(header, repaired.readerIndex(0));
  }

  private static boolean isOverlooked(int id, ByteBuf value) {
    return switch (id) {
      case MessageProperties.SUBSCRIPTION_IDENTIFIER, MessageProperties.AUTHENTICATION_DATA -> true;
      case MessageProperties.PAYLOAD_FORMAT_INDICATOR -> value.getUnsignedByte(0) > 1;
      case MessageProperties.RESPONSE_TOPIC -> !Topics.isValidTopicToPublish(text(value));
      default -> false;
    };
  }

  /** The size of a property's value. An unknown one takes all the rest, for HiveMQ to refuse. */
  private static int valueBytes(int id, ByteBuf rest) {
    return switch (id) {
      case MessageProperties.PAYLOAD_FORMAT_INDICATOR,
          MessageProperties.REQUEST_PROBLEM_INFORMATION,
          MessageProperties.REQUEST_RESPONSE_INFORMATION ->
          1;
      case MessageProperties.RECEIVE_MAXIMUM,
          MessageProperties.TOPIC_ALIAS_MAXIMUM,
          MessageProperties.TOPIC_ALIAS ->
          2;
      case MessageProperties.MESSAGE_EXPIRY_INTERVAL,
          MessageProperties.SESSION_EXPIRY_INTERVAL,
          MessageProperties.WILL_DELAY_INTERVAL,
          MessageProperties.MAXIMUM_PACKET_SIZE ->
          4;
      case MessageProperties.CONTENT_TYPE,
          MessageProperties.RESPONSE_TOPIC,
          MessageProperties.CORRELATION_DATA,
          MessageProperties.AUTHENTICATION_METHOD,
          MessageProperties.AUTHENTICATION_DATA ->
          field(rest).readableBytes();
      case MessageProperties.USER_PROPERTY ->
          field(rest).readableBytes() + field(rest).readableBytes();
      case MessageProperties.SUBSCRIPTION_IDENTIFIER -> body(rest).readerIndex();
      default -> rest.readableBytes();
    };
  }

  private static int variableInteger(ByteBuf body) {
    int value = MqttVariableByteInteger.decode(body);
    if (value < 0) {
      throw new IndexOutOfBoundsException("a length is malformed");
    }
    return value;
  }

  /** Adds the parts' length to the prefix, and joins them to it without copying a payload. */
  private static ByteBuf prefixed(ByteBuf prefix, ByteBuf... parts) {
    ByteBuf[] all = new ByteBuf[parts.length + 1];
    int length = 0;
    for (int index = 0; index < parts.length; index++) {
      length += parts[index].readableBytes();
      // Joining releases an empty part, which would free the packet that it is a slice of.
      all[index + 1] = Unpooled.unreleasableBuffer(parts[index]);
    }
    MqttVariableByteInteger.encode(length, prefix);
    all[0] = prefix;
    return Unpooled.wrappedBuffer(all);
  }
}

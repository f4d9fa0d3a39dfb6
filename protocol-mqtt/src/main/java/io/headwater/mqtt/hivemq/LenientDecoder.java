package io.headwater.mqtt.hivemq;

import com.hivemq.bootstrap.ClientConnectionContext;
import com.hivemq.bootstrap.netty.ChannelDependencies;
import com.hivemq.codec.decoder.MQTTMessageDecoder;
import com.hivemq.mqtt.handler.connack.MqttConnacker;
import com.hivemq.mqtt.message.MessageType;
import com.hivemq.mqtt.message.ProtocolVersion;
import com.hivemq.mqtt.message.reason.Mqtt5ConnAckReasonCode;
import io.headwater.mqtt.packet.CloseReason;
import io.headwater.mqtt.packet.MqttFramer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * HiveMQ's decoder, made as tolerant as Mosquitto's. A packet that it refuses is {@link
 * PacketRepairs repaired} and tried again, so a correct packet costs nothing more. One that still
 * fails becomes a {@link CloseReason}, which takes its turn behind the packets before it.
 */
public final class LenientDecoder extends MQTTMessageDecoder {
  /**
   * A version 5 PUBLISH that was sent before the CONNACK. It is decoded at its turn, since HiveMQ
   * knows no topic alias until then.
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record EarlyPublish(byte[] bytes) {}

  private final MqttConnacker connacker;
  private final Consumer<RawConnect> onConnect;
  private @Nullable ProtocolVersion version;
  private @Nullable CloseReason refusal;
  private boolean decoding;
  private boolean connected;
  private int earlyPublishes;

  /** Calls {@code onConnect} before a CONNECT is judged, so that a refusal has its client id. */
  LenientDecoder(ChannelDependencies dependencies, Consumer<RawConnect> onConnect) {
    super(dependencies);
    this.connacker = dependencies.getMqttConnacker();
    this.onConnect = onConnect;
    // The default would copy a packet that the framer holds in pieces.
    setCumulator(COMPOSITE_CUMULATOR);
  }

  public void connected() {
    connected = true;
  }

  /** Keeps HiveMQ's reason to disconnect if a packet is being decoded, and says whether it did. */
  boolean intercepts(CloseReason why) {
    if (decoding) {
      refusal = why;
    }
    return decoding;
  }

  /** Returns the PUBLISH, or the close reason if it is malformed. */
  public Object decode(ChannelHandlerContext gate, EarlyPublish early) {
    earlyPublishes--;
    List<Object> out = new ArrayList<>(2);
    decodeOrRepair(gate, Unpooled.wrappedBuffer(early.bytes()), out);
    return out.get(0);
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> out) {
    if (version == null) {
      decodeConnect(context, MqttFramer.readPacket(input), out);
    } else if (version == ProtocolVersion.MQTTv5
        && (!connected || earlyPublishes > 0)
        && PacketRepairs.typeOf(input) == MessageType.PUBLISH) {
      earlyPublishes++;
      out.add(new EarlyPublish(ByteBufUtil.getBytes(MqttFramer.readPacket(input))));
    } else {
      decodeOrRepair(context, input, out);
    }
  }

  private void decodeConnect(ChannelHandlerContext context, ByteBuf packet, List<Object> out) {
    RawConnect connect = new RawConnect(packet);
    onConnect.accept(connect);
    ClientConnectionContext connection = ClientConnectionContext.of(context.channel());
    String unsupported = connect.unsupportedProtocol();
    if (unsupported != null) {
      // HiveMQ would close without the CONNACK that makes a client try another version.
      connection.setProtocolVersion(ProtocolVersion.MQTTv3_1_1);
      Mqtt5ConnAckReasonCode code = Mqtt5ConnAckReasonCode.UNSUPPORTED_PROTOCOL_VERSION;
      connacker.connackError(context.channel(), null, unsupported, code, null);
    } else {
      CloseReason why = attempt(context, connect.repaired(), out);
      if (why != null) {
        out.add(why);
      }
    }
    version = connection.getProtocolVersion();
  }

  private void decodeOrRepair(ChannelHandlerContext context, ByteBuf input, List<Object> out) {
    int start = input.readerIndex();
    int end = input.writerIndex();
    CloseReason why = attempt(context, input, out);
    if (why == null) {
      return;
    }
    // HiveMQ clears the buffer when it refuses a packet.
    ByteBuf packet = MqttFramer.readPacket(input.setIndex(start, end));
    int header = packet.getUnsignedByte(0);
    ByteBuf repaired = PacketRepairs.of(packet, HiveMq.version(context.channel()));
    if (repaired != null) {
      why = repaired.isReadable() ? attempt(context, repaired, out) : null;
    }
    if (why != null) {
      out.add(why);
      out.add(new MqttFramer.Skipped(header));
    }
  }

  /** Decodes the first packet, or returns why HiveMQ refuses it. */
  private @Nullable CloseReason attempt(
      ChannelHandlerContext context, ByteBuf input, List<Object> out) {
    MessageType type = PacketRepairs.typeOf(input);
    refusal = null;
    decoding = true;
    try {
      super.decode(context, input, out);
      return refusal;
    } catch (IndexOutOfBoundsException | IllegalArgumentException | NullPointerException e) {
      // HiveMQ leaves some lengths and flags unchecked.
      return CloseReason.malformed("sent a malformed " + type);
    } finally {
      decoding = false;
    }
  }
}

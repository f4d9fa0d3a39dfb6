package io.headwater.mqtt.connection;

import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.mqtt5.Mqtt5UserProperties;
import com.hivemq.mqtt.message.puback.PUBACK;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.pubrec.PUBREC;
import com.hivemq.mqtt.message.reason.Mqtt5PubAckReasonCode;
import com.hivemq.mqtt.message.reason.Mqtt5PubRecReasonCode;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import io.headwater.mqtt.hivemq.HiveMq;
import io.headwater.mqtt.packet.PacketFormat;
import io.headwater.mqtt.session.ClientIdentity;
import io.headwater.mqtt.session.MqttSession;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages of one read: one intake, one commit, and the answers that wait for it. */
final class PublishBatch {

  private static final int ACK_BYTES = 4;
  private static final int OVERHEAD_BYTES = 1024;

  private final Intake intake;

  /** In order: runs of encoded acks, and failure acks for HiveMQ's encoder. */
  private final List<Object> answers = new ArrayList<>(1);

  private final List<PUBLISH> forSubscribers = new ArrayList<>(0);
  private final List<Integer> newQos2Ids = new ArrayList<>(0);
  private @Nullable ByteBuf acks;
  private long ownBytes = OVERHEAD_BYTES;
  private int storedQos0;
  private int toAcknowledge;
  private boolean settled;
  private @Nullable Refusal failure;

  PublishBatch(Intake intake) {
    this.intake = intake;
  }

  static void countRefused(RefusalCounts refusals, boolean qos0) {
    refusals.add(qos0 ? RefusalCounts.Outcome.REFUSED_UNNOTICED : RefusalCounts.Outcome.REFUSED, 1);
  }

  Intake intake() {
    return intake;
  }

  /** The memory held beside the intake. */
  long ownBytes() {
    return ownBytes;
  }

  void addStoredQos0() {
    storedQos0++;
  }

  void addNewQos2Id(int packetId) {
    newQos2Ids.add(packetId);
  }

  void addForSubscribers(PUBLISH message) {
    forSubscribers.add(message);
    ownBytes += message.getEstimatedSizeInMemory();
  }

  void addAck(PUBLISH message) {
    if (acks == null) {
      acks = Unpooled.buffer(ACK_BYTES);
      answers.add(acks);
    }
    acks.writeInt(PacketFormat.ack(message.getQoS().getQosNumber(), message.getPacketIdentifier()));
    toAcknowledge++;
    ownBytes += 2 * ACK_BYTES;
  }

  /** Tells a version 5 client that its payload was kept as a dead letter. */
  void addInvalidPayloadAck(PUBLISH message, Refusal why) {
    int id = message.getPacketIdentifier();
    String reason = Text.printable(why.reason());
    Mqtt5UserProperties none = Mqtt5UserProperties.NO_USER_PROPERTIES;
    answers.add(
        message.getQoS() == QoS.AT_LEAST_ONCE
            ? new PUBACK(id, Mqtt5PubAckReasonCode.PAYLOAD_FORMAT_INVALID, reason, none)
            : new PUBREC(id, Mqtt5PubRecReasonCode.PAYLOAD_FORMAT_INVALID, reason, none));
    acks = null;
    toAcknowledge++;
    ownBytes += OVERHEAD_BYTES;
  }

  void settle(@Nullable Refusal why) {
    settled = true;
    failure = why;
  }

  boolean isSettled() {
    return settled;
  }

  @Nullable Refusal failure() {
    return failure;
  }

  boolean owesAcks() {
    return toAcknowledge > 0;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A socket whose write fails also ends its input.
  void acknowledge(ChannelHandlerContext context) {
    answers.forEach(context::write);
  }

  /** Counts what was not stored, and lets the session take the same QoS 2 messages again. */
  void undo(RefusalCounts refusals, MqttSession session) {
    refusals.add(RefusalCounts.Outcome.REFUSED, toAcknowledge);
    refusals.add(RefusalCounts.Outcome.REFUSED_UNNOTICED, storedQos0);
    newQos2Ids.forEach(session::release);
  }

  /**
   * Gives subscribers the messages, except those that the client will send again for want of an
   * ack.
   */
  void relay(HiveMq hiveMq, ClientIdentity sender, boolean acknowledged) {
    for (PUBLISH message : forSubscribers) {
      if (acknowledged || message.getQoS() == QoS.AT_MOST_ONCE) {
        hiveMq.relay(message, sender);
      }
    }
  }
}

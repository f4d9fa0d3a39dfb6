package io.headwater.mqtt.connection;

import com.google.common.collect.ImmutableList;
import com.hivemq.mqtt.message.ProtocolVersion;
import com.hivemq.mqtt.message.reason.Mqtt5SubAckReasonCode;
import com.hivemq.mqtt.message.suback.SUBACK;
import com.hivemq.mqtt.message.subscribe.SUBSCRIBE;
import com.hivemq.mqtt.message.subscribe.Topic;
import com.hivemq.mqtt.message.unsubscribe.UNSUBSCRIBE;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.text.Text;
import io.headwater.mqtt.hivemq.HiveMq;
import io.headwater.mqtt.hivemq.SubscriptionPolicy;
import io.headwater.mqtt.session.ClientIdentity;
import io.headwater.mqtt.session.MqttSession;
import io.headwater.mqtt.session.TopicCost;
import io.netty.channel.ChannelHandlerContext;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks a connection's SUBSCRIBE and UNSUBSCRIBE requests. HiveMQ sees only granted filters. */
final class SubscribeHandler {
  /** A code for each filter, or null where HiveMQ gives it. */
  private List<@Nullable Mqtt5SubAckReasonCode> codes = List.of();

  private record Denial(Mqtt5SubAckReasonCode code, String reason) {}

  /** Removes the filters from the session, and returns the request for HiveMQ. */
  static UNSUBSCRIBE unsubscribe(MqttSession session, UNSUBSCRIBE request) {
    session.unsubscribe(request.getTopics());
    List<String> filters = new ArrayList<>(request.getTopics());
    filters.replaceAll(filter -> SubscriptionPolicy.forHiveMq(session.identity(), filter));
    return new UNSUBSCRIBE(filters, request.getPacketIdentifier());
  }

  /** Returns the granted filters as a request for HiveMQ, or answers here if none is granted. */
  @SuppressWarnings("FutureReturnValueIgnored") // A socket whose write fails also ends its input.
  Optional<SUBSCRIBE> begin(
      ChannelHandlerContext context, Ingest ingest, MqttSession session, SUBSCRIBE request) {
    ClientIdentity identity = session.identity();
    ProtocolVersion version = HiveMq.version(context.channel());
    List<Topic> granted = new ArrayList<>();
    Denial first = null;
    codes = new ArrayList<>(request.getTopics().size());
    for (Topic topic : request.getTopics()) {
      Denial denial = subscribe(session, topic.getTopic());
      if (denial == null) {
        granted.add(forHiveMq(identity, topic, version));
        codes.add(null);
      } else {
        first = first == null ? denial : first;
        codes.add(inItsVersion(denial.code(), topic, version));
      }
    }
    if (first != null) {
      ingest.devices().refused(identity.sender(), first.reason());
    }
    int id = request.getPacketIdentifier();
    if (granted.isEmpty()) {
      context.write(complete(new SUBACK(id, List.of())));
      return Optional.empty();
    }
    return Optional.of(new SUBSCRIBE(ImmutableList.copyOf(granted), id));
  }

  /** Puts the codes of the refused filters back among those of the granted ones. */
  SUBACK complete(SUBACK answer) {
    Iterator<Mqtt5SubAckReasonCode> granted = answer.getReasonCodes().iterator();
    List<Mqtt5SubAckReasonCode> all = new ArrayList<>(codes.size());
    codes.forEach(code -> all.add(code == null ? granted.next() : code));
    codes = List.of();
    return new SUBACK(answer.getPacketIdentifier(), all);
  }

  /** Adds the filter to the session, or says why not. */
  private static @Nullable Denial subscribe(MqttSession session, String filter) {
    ClientIdentity identity = session.identity();
    if (!SubscriptionPolicy.isValid(filter)) {
      return new Denial(
          Mqtt5SubAckReasonCode.TOPIC_FILTER_INVALID,
          "sent a SUBSCRIBE to " + Text.quote(filter) + ", which is no topic filter");
    }
    if (TopicCost.isTooDeep(filter)) {
      return new Denial(
          Mqtt5SubAckReasonCode.QUOTA_EXCEEDED, "sent a SUBSCRIBE to a filter of too many levels");
    }
    if (!SubscriptionPolicy.maySubscribe(identity, filter)) {
      return new Denial(
          Mqtt5SubAckReasonCode.NOT_AUTHORIZED,
          identity.maySubscribeAtAll()
              ? "the client may not subscribe to " + Text.quote(filter)
              : "anonymous senders may not subscribe, since an MQTT listener needs credentials");
    }
    String full = "a SUBSCRIBE was refused, since sessions are at limits.mqtt_sessions";
    return session.subscribe(filter)
        ? null
        : new Denial(Mqtt5SubAckReasonCode.QUOTA_EXCEEDED, full);
  }

  /** A filter for HiveMQ. A bridge before version 5 cannot ask for the options against loops. */
  private static Topic forHiveMq(ClientIdentity identity, Topic topic, ProtocolVersion version) {
    boolean oldBridge = identity.isBridge() && version != ProtocolVersion.MQTTv5;
    return new Topic(
        SubscriptionPolicy.forHiveMq(identity, topic.getTopic()),
        topic.getQoS(),
        topic.isNoLocal() || oldBridge,
        topic.isRetainAsPublished() || oldBridge,
        topic.getRetainHandling(),
        topic.getSubscriptionIdentifier());
  }

  /** Version 3.1 has no code for a refusal: the client is told yes, and gets nothing. */
  private static Mqtt5SubAckReasonCode inItsVersion(
      Mqtt5SubAckReasonCode failure, Topic topic, ProtocolVersion version) {
    return switch (version) {
      case MQTTv5 -> failure;
      case MQTTv3_1_1 -> Mqtt5SubAckReasonCode.UNSPECIFIED_ERROR;
      case MQTTv3_1 -> Mqtt5SubAckReasonCode.fromCode(topic.getQoS().getQosNumber());
    };
  }
}

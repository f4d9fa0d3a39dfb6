package io.headwater.mqtt;

import com.google.common.collect.ImmutableList;
import com.hivemq.mqtt.message.reason.Mqtt5SubAckReasonCode;
import com.hivemq.mqtt.message.suback.SUBACK;
import com.hivemq.mqtt.message.subscribe.SUBSCRIBE;
import com.hivemq.mqtt.message.subscribe.Topic;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Text;
import io.netty.channel.ChannelHandlerContext;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** One connection's SUBSCRIBE in progress. HiveMQ sees only the filters that are granted. */
final class Subscribing {
  private BitSet forbidden = new BitSet(0);
  private Mqtt5SubAckReasonCode forbiddenCode = Mqtt5SubAckReasonCode.NOT_AUTHORIZED;
  private int filterCount;

  /** Returns the request for HiveMQ, or answers it here if nothing is left of it. */
  Optional<SUBSCRIBE> begin(
      ChannelHandlerContext context, Ingest ingest, Session session, SUBSCRIBE request) {
    Identity identity = session.identity();
    List<Topic> granted = new ArrayList<>();
    filterCount = request.getTopics().size();
    forbidden = new BitSet(filterCount);
    forbiddenCode = inItsVersion(context, Mqtt5SubAckReasonCode.NOT_AUTHORIZED);
    for (int index = 0; index < filterCount; index++) {
      Topic topic = request.getTopics().get(index);
      if (identity.maySubscribe(topic.getTopic())) {
        granted.add(topic);
      } else {
        forbidden.set(index);
      }
    }
    if (!forbidden.isEmpty()) {
      String filter = request.getTopics().get(forbidden.nextSetBit(0)).getTopic();
      ingest
          .devices()
          .refused(
              identity.sender(),
              identity.mayListen()
                  ? "the client may not subscribe to " + Text.quote(filter)
                  : "anonymous senders may not subscribe, since an MQTT listener needs"
                      + " credentials");
    }
    int id = request.getPacketIdentifier();
    if (!granted.isEmpty() && session.subscribe(granted.stream().map(Topic::getTopic).toList())) {
      return Optional.of(
          forbidden.isEmpty() ? request : new SUBSCRIBE(ImmutableList.copyOf(granted), id));
    }
    Mqtt5SubAckReasonCode full = inItsVersion(context, Mqtt5SubAckReasonCode.QUOTA_EXCEEDED);
    Sockets.write(context, complete(new SUBACK(id, Collections.nCopies(granted.size(), full))));
    return Optional.empty();
  }

  /** Puts the codes of the forbidden filters back among those of the granted ones. */
  SUBACK complete(SUBACK answer) {
    if (forbidden.isEmpty()) {
      return answer;
    }
    Iterator<Mqtt5SubAckReasonCode> granted = answer.getReasonCodes().iterator();
    List<Mqtt5SubAckReasonCode> codes = new ArrayList<>(filterCount);
    for (int index = 0; index < filterCount; index++) {
      codes.add(forbidden.get(index) ? forbiddenCode : granted.next());
    }
    return new SUBACK(answer.getPacketIdentifier(), codes);
  }

  private static Mqtt5SubAckReasonCode inItsVersion(
      ChannelHandlerContext context, Mqtt5SubAckReasonCode failure) {
    return Sockets.isVersion5(context.channel())
        ? failure
        : Mqtt5SubAckReasonCode.UNSPECIFIED_ERROR;
  }
}

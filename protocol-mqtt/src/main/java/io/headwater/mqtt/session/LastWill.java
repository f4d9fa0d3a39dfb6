package io.headwater.mqtt.session;

import com.hivemq.mqtt.message.connect.CONNECT;
import com.hivemq.mqtt.message.connect.MqttWillPublish;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.publish.PUBLISHFactory;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Refusal;
import io.headwater.mqtt.packet.PublishMapper;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The message that a client left with its CONNECT.
 *
 * @param isRecord whether it is to be stored: not if the gateway itself caused the disconnect
 */
public record LastWill(MqttWillPublish message, boolean isRecord) {
  public static @Nullable LastWill of(CONNECT connect) {
    MqttWillPublish message = connect.getWillPublish();
    return message == null ? null : new LastWill(message, true);
  }

  long delaySeconds() {
    return Math.max(0, message.getDelayInterval());
  }

  public PUBLISH toPublish() {
    return new PUBLISHFactory.Mqtt5Builder()
        .withHivemqId(message.getHivemqId())
        .withTopic(message.getTopic())
        .withPayload(message.getPayload())
        .withQoS(message.getQos())
        .withOnwardQos(message.getQos())
        .withRetain(message.isRetain())
        .withMessageExpiryInterval(message.getMessageExpiryInterval())
        .withPayloadFormatIndicator(message.getPayloadFormatIndicator())
        .withContentType(message.getContentType())
        .withResponseTopic(message.getResponseTopic())
        .withCorrelationData(message.getCorrelationData())
        .withUserProperties(message.getUserProperties())
        .build();
  }

  /** Sends the will to subscribers, and stores it if it is a record, unless its grant is gone. */
  void fire(ClientIdentity sender, Ingest ingest, SessionRegistry.Broker broker) {
    PUBLISH packet = toPublish();
    Message record = PublishMapper.of(packet, sender.table());
    Intake intake = sender.begin(ingest);
    try {
      intake.requireAllowed(record);
    } catch (Refusal noLongerAllowed) {
      if (sender.principal().isValid()) {
        String reason = "its will was dropped: " + noLongerAllowed.reason();
        ingest.devices().refused(sender.sender(), reason);
      }
      return;
    }
    // Relay before the commit, or a retained "offline" could replace the next "online".
    broker.relay(packet, sender);
    if (isRecord) {
      CompletableFuture<?> stored =
          intake.add(record) instanceof Verdict.Refused refused
              ? CompletableFuture.failedFuture(refused.why())
              : intake.commit();
      stored.exceptionally(
          lost -> {
            ingest.refusals().add(RefusalCounts.Outcome.REFUSED_UNNOTICED, 1);
            return null;
          });
    }
  }
}

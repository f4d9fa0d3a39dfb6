package io.headwater.mqtt.session;

import com.hivemq.mqtt.message.connect.CONNECT;
import com.hivemq.mqtt.message.connect.MqttWillPublish;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.publish.PUBLISHFactory;
import org.jspecify.annotations.Nullable;

/**
 * The message that a client left with its CONNECT.
 *
 * @param isRecord false once the gateway itself has caused the disconnect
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
}

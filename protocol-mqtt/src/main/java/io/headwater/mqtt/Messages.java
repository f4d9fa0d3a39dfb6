package io.headwater.mqtt;

import com.hivemq.mqtt.message.mqtt5.MqttUserProperty;
import com.hivemq.mqtt.message.publish.PUBLISH;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Header;
import java.util.ArrayList;
import java.util.List;

/** Turns what MQTT carries into what the core takes. */
final class Messages {
  private Messages() {}

  static Message of(PUBLISH message) {
    byte[] payload = message.getPayload();
    return new Message(
        message.getTopic(),
        null,
        headers(message.getUserProperties().asList()),
        payload == null ? new byte[0] : payload);
  }

  private static List<Header> headers(List<MqttUserProperty> properties) {
    if (properties.isEmpty()) {
      return List.of();
    }
    List<Header> headers = new ArrayList<>(properties.size());
    for (MqttUserProperty property : properties) {
      if (!property.getName().strip().equalsIgnoreCase("Authorization")) {
        headers.add(Header.of(property.getName(), property.getValue()));
      }
    }
    return headers;
  }
}

package io.headwater.mqtt;

import com.hivemq.mqtt.message.mqtt5.MqttUserProperty;
import com.hivemq.mqtt.message.publish.PUBLISH;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Header;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns what MQTT carries into what the core takes. */
final class Messages {
  private Messages() {}

  static Message of(PUBLISH message) {
    byte[] payload = message.getPayload();
    return new Message(
        message.getTopic(),
        null,
        headers(
            message.getUserProperties().asList(),
            Message.contentTypeHeader(message.getContentType())),
        payload == null ? new byte[0] : payload);
  }

  private static List<Header> headers(
      List<MqttUserProperty> properties, @Nullable Header contentType) {
    if (properties.isEmpty() && contentType == null) {
      return List.of();
    }
    List<Header> headers = new ArrayList<>(properties.size() + 1);
    if (contentType != null) {
      headers.add(contentType);
    }
    for (MqttUserProperty property : properties) {
      if (!property.getName().strip().equalsIgnoreCase("Authorization")) {
        headers.add(Header.of(property.getName(), property.getValue()));
      }
    }
    return headers;
  }
}

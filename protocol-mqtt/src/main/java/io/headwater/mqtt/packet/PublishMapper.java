package io.headwater.mqtt.packet;

import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.mqtt5.Mqtt5UserProperties;
import com.hivemq.mqtt.message.mqtt5.MqttUserProperty;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.publish.PUBLISHFactory;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Header;
import io.headwater.core.redact.Credentials;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns a PUBLISH into the core's message, and builds the PUBLISH that subscribers get. */
public final class PublishMapper {
  private PublishMapper() {}

  /** A PUBLISH as the core's message. The connection's table applies unless it names its own. */
  public static Message of(PUBLISH packet, @Nullable String table) {
    byte[] payload = packet.getPayload() == null ? new byte[0] : packet.getPayload();
    Header contentType = Message.contentTypeHeader(packet.getContentType());
    List<Header> headers = headers(packet.getUserProperties().asList(), contentType);
    Message message = new Message(packet.getTopic(), null, headers, payload);
    return table == null || !message.namedTable().isEmpty()
        ? message
        : new Message(packet.getTopic(), table, headers, payload);
  }

  public static PUBLISH fromGateway(String topic, byte[] payload, QoS qos, boolean retain) {
    return new PUBLISHFactory.Mqtt3Builder()
        .withHivemqId("headwater")
        .withTopic(topic)
        .withPayload(payload)
        .withQoS(qos)
        .withOnwardQos(qos)
        .withRetain(retain)
        .withMessageExpiryInterval(PUBLISH.MESSAGE_EXPIRY_INTERVAL_NOT_SET)
        .build();
  }

  /** The table that these properties name, or empty. */
  public static String namedTable(List<MqttUserProperty> properties) {
    return new Message("", null, headers(properties, null), new byte[0]).namedTable();
  }

  /** The message as subscribers may see it. */
  public static PUBLISH withoutSecrets(PUBLISH packet) {
    List<MqttUserProperty> properties = packet.getUserProperties().asList();
    if (properties.stream().noneMatch(PublishMapper::isCredential)) {
      return packet;
    }
    MqttUserProperty[] rest =
        properties.stream()
            .filter(property -> !isCredential(property))
            .toArray(MqttUserProperty[]::new);
    return new PUBLISHFactory.Mqtt5Builder()
        .fromPublish(packet)
        .withUserProperties(Mqtt5UserProperties.of(rest))
        .build();
  }

  private static boolean isCredential(MqttUserProperty property) {
    return Credentials.isListed(property.getName());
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
      headers.add(Header.of(property.getName(), property.getValue()));
    }
    return headers;
  }
}

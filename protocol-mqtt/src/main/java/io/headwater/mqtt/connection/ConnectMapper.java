package io.headwater.mqtt.connection;

import com.hivemq.mqtt.message.ProtocolVersion;
import com.hivemq.mqtt.message.connack.CONNACK;
import com.hivemq.mqtt.message.connect.CONNECT;
import com.hivemq.mqtt.message.mqtt5.MqttUserProperty;
import io.headwater.core.auth.Credential;
import io.headwater.mqtt.session.ClientIdentity;
import java.util.Objects;

/** Reads a CONNECT, and translates it and its CONNACK between a client and HiveMQ. */
final class ConnectMapper {
  /** Databricks' own user name for a token in a password field. */
  private static final String TOKEN_USER = "token";

  private ConnectMapper() {}

  static Credential credential(CONNECT connect) {
    for (MqttUserProperty property : connect.getUserProperties().asList()) {
      if (property.getName().strip().equalsIgnoreCase("Authorization")) {
        return Credential.ofAuthorization(property.getValue());
      }
    }
    String user = Objects.requireNonNullElse(connect.getUsername(), "");
    String password = Objects.requireNonNullElse(connect.getPasswordAsUTF8String(), "");
    if (user.isEmpty() && password.isEmpty()) {
      return new Credential.None();
    }
    return user.isEmpty() || user.equals(TOKEN_USER)
        ? new Credential.Bearer(password)
        : new Credential.Password(user, password);
  }

  /** A copy of a CONNECT under the session's id, and with no secret. */
  static CONNECT forHiveMq(CONNECT connect, String sessionId, boolean cleanStart) {
    if (connect.getProtocolVersion() != ProtocolVersion.MQTTv5) {
      return new CONNECT.Mqtt3Builder()
          .withProtocolVersion(connect.getProtocolVersion())
          .withClientIdentifier(sessionId)
          .withKeepAlive(connect.getKeepAlive())
          .withCleanStart(cleanStart)
          .withSessionExpiryInterval(connect.getSessionExpiryInterval())
          .withWillPublish(connect.getWillPublish())
          .build();
    }
    return new CONNECT.Mqtt5Builder()
        .withClientIdentifier(sessionId)
        .withKeepAlive(connect.getKeepAlive())
        .withCleanStart(cleanStart)
        .withSessionExpiryInterval(connect.getSessionExpiryInterval())
        .withWillPublish(connect.getWillPublish())
        .withReceiveMaximum(connect.getReceiveMaximum())
        .withTopicAliasMaximum(connect.getTopicAliasMaximum())
        .withMaximumPacketSize(connect.getMaximumPacketSize())
        .withResponseInformationRequested(connect.isResponseInformationRequested())
        .withProblemInformationRequested(connect.isProblemInformationRequested())
        .build();
  }

  /** A copy of a CONNACK, with any assigned id in the form that the client must send next time. */
  static CONNACK forClient(CONNACK answer) {
    String sessionId = answer.getAssignedClientIdentifier();
    if (sessionId == null) {
      return answer;
    }
    return CONNACK
        .builder()
        .withAssignedClientIdentifier(ClientIdentity.clientIdOf(sessionId))
        .withReasonCode(answer.getReasonCode())
        .withSessionPresent(answer.isSessionPresent())
        .withSessionExpiryInterval(answer.getSessionExpiryInterval())
        .withServerKeepAlive(answer.getServerKeepAlive())
        .withReceiveMaximum(answer.getReceiveMaximum())
        .withTopicAliasMaximum(answer.getTopicAliasMaximum())
        .withMaximumPacketSize(answer.getMaximumPacketSize())
        .withMaximumQoS(answer.getMaximumQoS())
        .withRetainAvailable(answer.isRetainAvailable())
        .withWildcardSubscriptionAvailable(answer.isWildcardSubscriptionAvailable())
        .withSubscriptionIdentifierAvailable(answer.isSubscriptionIdentifierAvailable())
        .withSharedSubscriptionAvailable(answer.isSharedSubscriptionAvailable())
        .build();
  }
}

package io.headwater.mqtt.hivemq;

import com.google.inject.Inject;
import com.hivemq.logging.EventLog;
import com.hivemq.mqtt.handler.connack.MqttConnackerImpl;
import com.hivemq.mqtt.handler.disconnect.MqttServerDisconnectorImpl;
import com.hivemq.mqtt.message.mqtt5.Mqtt5UserProperties;
import com.hivemq.mqtt.message.reason.Mqtt5ConnAckReasonCode;
import com.hivemq.mqtt.message.reason.Mqtt5DisconnectReasonCode;
import io.headwater.mqtt.packet.CloseReason;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * HiveMQ's two ways to refuse a client, changed to hand the cause to the gate. HiveMQ itself tells
 * the cause only to its event log and to version 5 clients.
 */
public final class HiveMqRefusals {
  /** The handler in a connection's pipeline that is told the causes. */
  public interface Handler extends ChannelHandler {
    /** Lists the reason under the sender's device, if it is a refusal. */
    void report(CloseReason reason);

    /** Ends the connection, though HiveMQ may never answer its last request. */
    void endUnanswered(CloseReason reason);
  }

  private HiveMqRefusals() {}

  static final class Connacker extends MqttConnackerImpl {
    @Inject
    Connacker(EventLog log) {
      super(log);
    }

    @Override
    public void connackError(
        Channel channel,
        @Nullable String logMessage,
        @Nullable String cause,
        @Nullable Mqtt5ConnAckReasonCode code,
        @Nullable String reason,
        Mqtt5UserProperties properties,
        boolean isAuthentication) {
      Handler gate = channel.pipeline().get(Handler.class);
      if (gate != null) {
        gate.report(CloseReason.byHiveMq(null, either(cause, reason)));
      }
      super.connackError(channel, null, null, code, reason, properties, isAuthentication);
    }
  }

  static final class Disconnector extends MqttServerDisconnectorImpl {
    @Inject
    Disconnector(EventLog log) {
      super(log);
    }

    @Override
    public void disconnect(
        Channel channel,
        @Nullable String logMessage,
        @Nullable String cause,
        @Nullable Mqtt5DisconnectReasonCode code,
        @Nullable String reason,
        Mqtt5UserProperties properties,
        boolean isAuthentication,
        boolean force) {
      Handler gate = channel.pipeline().get(Handler.class);
      if (gate == null || code == Mqtt5DisconnectReasonCode.SESSION_TAKEN_OVER) {
        super.disconnect(
            channel, logMessage, cause, code, reason, properties, isAuthentication, force);
        return;
      }
      CloseReason why = CloseReason.byHiveMq(code, either(cause, reason));
      if (!channel.pipeline().get(LenientDecoder.class).intercepts(why)) {
        gate.endUnanswered(why);
      }
    }
  }

  private static String either(@Nullable String cause, @Nullable String reason) {
    return cause != null ? cause : Objects.requireNonNullElse(reason, "broke the MQTT protocol");
  }
}

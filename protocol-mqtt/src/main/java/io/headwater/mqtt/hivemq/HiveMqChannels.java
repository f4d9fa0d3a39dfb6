package io.headwater.mqtt.hivemq;

import com.hivemq.bootstrap.ClientConnectionContext;
import com.hivemq.bootstrap.ClientState;
import com.hivemq.mqtt.message.ProtocolVersion;
import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;

/** Reads and changes the state that HiveMQ keeps on a connection's channel. */
public final class HiveMqChannels {
  private HiveMqChannels() {}

  public static ProtocolVersion version(Channel channel) {
    return ClientConnectionContext.of(channel).getProtocolVersion();
  }

  public static boolean isVersion5(Channel channel) {
    return version(channel) == ProtocolVersion.MQTTv5;
  }

  /** Whether another connection has come with the same client id. */
  public static boolean isTakenOver(Channel channel) {
    return ClientConnectionContext.of(channel).getClientState()
        == ClientState.DISCONNECTED_TAKEN_OVER;
  }

  public static @Nullable Long sessionExpirySeconds(Channel channel) {
    return ClientConnectionContext.of(channel).getClientSessionExpiryInterval();
  }

  /** Replaces the client id with the session's id, and forgets the credentials. */
  public static void signIn(Channel channel, String sessionId) {
    ClientConnectionContext connection = ClientConnectionContext.of(channel);
    connection.setClientId(sessionId);
    connection.setAuthUsername(null);
    connection.setAuthPassword(null);
  }

  /** Keeps HiveMQ from firing the will, which the session does. */
  public static void preventWill(Channel channel) {
    ClientConnectionContext.of(channel).setPreventLwt(true);
  }
}

package io.headwater.mqtt.hivemq;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.hivemq.bootstrap.ClientConnectionContext;
import com.hivemq.bootstrap.ClientState;
import com.hivemq.bootstrap.netty.ChannelDependencies;
import com.hivemq.bootstrap.netty.ChannelHandlerNames;
import com.hivemq.bootstrap.netty.initializer.AbstractChannelInitializer;
import com.hivemq.configuration.service.entity.TcpListener;
import com.hivemq.mqtt.message.ProtocolVersion;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.reason.Mqtt5ConnAckReasonCode;
import com.hivemq.persistence.clientsession.ClientSessionPersistence;
import com.hivemq.persistence.connection.ConnectionPersistence;
import com.hivemq.persistence.util.FutureUtils;
import io.headwater.core.model.Address;
import io.headwater.mqtt.packet.PublishMapper;
import io.headwater.mqtt.session.ClientIdentity;
import io.headwater.mqtt.session.SessionRegistry;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What connections and sessions use of HiveMQ. It starts no thread and touches no file. */
public final class HiveMq implements SessionRegistry.Broker {
  private final ChannelDependencies dependencies;
  private final MessageDispatcher dispatcher;
  private final InFlightRefiller windows;
  private final ClientSessionPersistence sessions;
  private final ConnectionPersistence connections;
  private Predicate<String> isReserved = topic -> false;

  public HiveMq(
      EventLoop loop,
      int maxPacketBytes,
      long retainedBytes,
      Function<String, @Nullable ClientIdentity> bySessionId) {
    RetainedMessages retained = new RetainedMessages(retainedBytes);
    SubscriptionPolicy policy = new SubscriptionPolicy(bySessionId);
    Injector injector =
        Guice.createInjector(new HiveMqModule(loop, maxPacketBytes, retained, policy));
    this.dependencies = injector.getInstance(ChannelDependencies.class);
    this.dispatcher = injector.getInstance(MessageDispatcher.class);
    this.windows = injector.getInstance(InFlightRefiller.class);
    this.sessions = injector.getInstance(ClientSessionPersistence.class);
    this.connections = injector.getInstance(ConnectionPersistence.class);
  }

  /** Adds HiveMQ's handlers to the pipeline that it is added to. */
  public ChannelInitializer<Channel> handlers(Address address) {
    TcpListener listener = new TcpListener(address.port(), address.host(), address.toString());
    return new AbstractChannelInitializer(dependencies, listener) {
      @Override
      protected void addSpecialHandlers(Channel channel) {}
    };
  }

  public LenientDecoder decoder(Consumer<RawConnect> onConnect) {
    return new LenientDecoder(dependencies, onConnect);
  }

  /**
   * Puts the gate in the place of HiveMQ's two barriers, which would hold packets outside the
   * budget and turn reading back on. HiveMQ looks both up by name, so the names stay.
   */
  public void insertGate(
      ChannelPipeline pipeline, LenientDecoder decoder, HiveMqRefusals.Handler gate) {
    String gateName = ChannelHandlerNames.MQTT_SUBSCRIBE_MESSAGE_BARRIER;
    replace(pipeline, ChannelHandlerNames.MQTT_MESSAGE_DECODER, decoder);
    replace(pipeline, ChannelHandlerNames.MQTT_MESSAGE_BARRIER, new ChannelInboundHandlerAdapter());
    pipeline.remove(ChannelHandlerNames.ALL_CHANNELS_GROUP_HANDLER);
    pipeline.addAfter(ChannelHandlerNames.MQTT_MESSAGE_ENCODER, gateName, gate);
    pipeline.addAfter(gateName, null, windows.handler());
  }

  private static void replace(ChannelPipeline pipeline, String name, ChannelHandler handler) {
    pipeline.replace(name, name, handler);
  }

  /** Removes HiveMQ's keep-alive, which would go on counting while the gate does not read. */
  public static void removeKeepAlive(ChannelPipeline pipeline) {
    if (pipeline.get(ChannelHandlerNames.MQTT_KEEPALIVE_IDLE_HANDLER) != null) {
      pipeline.remove(ChannelHandlerNames.MQTT_KEEPALIVE_IDLE_HANDLER);
    }
  }

  public boolean hasSubscribers(String topic) {
    return dispatcher.hasSubscribers(topic);
  }

  /** On these topics, subscribers get only the gateway's own messages. */
  public void reserve(Predicate<String> topics) {
    isReserved = topics;
  }

  @Override
  public void relay(PUBLISH message, ClientIdentity sender) {
    if (isReserved.test(message.getTopic())) {
      return;
    }
    // A $SYS message is taken without a grant, so that it can be ignored.
    if (!message.getTopic().startsWith("$") || sender.principal().maySendTo(message.getTopic())) {
      dispatcher.send(PublishMapper.withoutSecrets(message), sender);
    }
  }

  /** Sends the gateway's own message to subscribers. It is not stored. */
  public void publish(String topic, byte[] payload, QoS qos, boolean retain) {
    dispatcher.send(PublishMapper.fromGateway(topic, payload, qos, retain), null);
  }

  @Override
  public boolean isConnected(String sessionId) {
    return connections.get(sessionId) != null;
  }

  @Override
  public void forget(String sessionId) {
    FutureUtils.addExceptionLogger(sessions.setSessionExpiryInterval(sessionId, 0));
    FutureUtils.addExceptionLogger(sessions.cleanClientData(sessionId));
  }

  /** Sends the CONNACK, and lists the refusal. */
  public void refuseConnect(Channel channel, Mqtt5ConnAckReasonCode code, String reason) {
    dependencies.getMqttConnacker().connackError(channel, null, null, code, reason);
  }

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

package io.headwater.mqtt;

import com.google.inject.Guice;
import com.google.inject.Injector;
import com.hivemq.bootstrap.netty.ChannelDependencies;
import com.hivemq.bootstrap.netty.ChannelHandlerNames;
import com.hivemq.bootstrap.netty.initializer.AbstractChannelInitializer;
import com.hivemq.codec.decoder.MQTTMessageDecoder;
import com.hivemq.configuration.service.entity.TcpListener;
import com.hivemq.mqtt.message.QoS;
import com.hivemq.mqtt.message.publish.PUBLISH;
import com.hivemq.mqtt.message.publish.PUBLISHFactory;
import com.hivemq.mqtt.message.reason.Mqtt5ConnAckReasonCode;
import com.hivemq.mqtt.services.InternalPublishService;
import com.hivemq.mqtt.topic.tree.LocalTopicTree;
import com.hivemq.mqtt.topic.tree.TopicSubscribers;
import com.hivemq.persistence.clientsession.ClientSessionPersistence;
import com.hivemq.persistence.connection.ConnectionPersistence;
import com.hivemq.persistence.util.FutureUtils;
import io.headwater.core.model.Address;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.nio.file.Path;

/** The parts of HiveMQ that the gate uses. They start no thread and touch no file. */
final class HiveMq {
  private static final String OWN_ID = "headwater";

  private final EventLoop loop;
  private final RetainedMessages retained;
  private final ChannelDependencies dependencies;
  private final InternalPublishService publisher;
  private final LocalTopicTree subscriptions;
  private final ClientSessionPersistence sessions;
  private final ConnectionPersistence connections;

  HiveMq(EventLoop loop, Path home, int maxPacketBytes, RetainedMessages retained) {
    Injector injector =
        Guice.createInjector(new HiveMqModule(loop, home, maxPacketBytes, retained));
    this.loop = loop;
    this.retained = retained;
    this.dependencies = injector.getInstance(ChannelDependencies.class);
    this.publisher = injector.getInstance(InternalPublishService.class);
    this.subscriptions = injector.getInstance(LocalTopicTree.class);
    this.sessions = injector.getInstance(ClientSessionPersistence.class);
    this.connections = injector.getInstance(ConnectionPersistence.class);
  }

  /** Adds HiveMQ's handlers to the pipeline that it is added to. */
  ChannelInitializer<Channel> handlers(Address address) {
    TcpListener listener = new TcpListener(address.port(), address.host(), address.toString());
    return new AbstractChannelInitializer(dependencies, listener) {
      @Override
      protected void addSpecialHandlers(Channel channel) {}
    };
  }

  /**
   * Puts the gate in the place of HiveMQ's two barriers, which would hold packets outside the
   * budget and turn reading back on. HiveMQ looks both up by name, so the names stay.
   */
  static void insertGate(ChannelPipeline pipeline, Gate gate) {
    // The default would copy a packet that the framer holds in pieces.
    pipeline.get(MQTTMessageDecoder.class).setCumulator(ByteToMessageDecoder.COMPOSITE_CUMULATOR);
    pipeline.remove(ChannelHandlerNames.ALL_CHANNELS_GROUP_HANDLER);
    pipeline.addAfter(
        ChannelHandlerNames.MQTT_MESSAGE_ENCODER,
        ChannelHandlerNames.MQTT_SUBSCRIBE_MESSAGE_BARRIER,
        gate);
    pipeline.replace(
        ChannelHandlerNames.MQTT_MESSAGE_BARRIER,
        ChannelHandlerNames.MQTT_MESSAGE_BARRIER,
        new ChannelInboundHandlerAdapter());
  }

  /** HiveMQ's keep-alive would go on counting while the gate does not read. */
  static void removeKeepAlive(ChannelPipeline pipeline) {
    if (pipeline.get(ChannelHandlerNames.MQTT_KEEPALIVE_IDLE_HANDLER) != null) {
      pipeline.remove(ChannelHandlerNames.MQTT_KEEPALIVE_IDLE_HANDLER);
    }
  }

  boolean hasSubscribers(String topic) {
    TopicSubscribers found = subscriptions.findTopicSubscribers(topic);
    return !found.getSubscribers().isEmpty() || !found.getSharedSubscriptions().isEmpty();
  }

  /** Retains a message if it asks for that, and queues it for subscribers. Waits for none. */
  void relay(PUBLISH message, Identity sender) {
    retained.chargeNextTo(sender.owner());
    FutureUtils.addExceptionLogger(
        publisher.publish(Messages.withoutSecrets(message), loop, sender.sessionId()));
  }

  /** Sends the gateway's own message to subscribers, with QoS 0. It is not stored. */
  void publish(String topic, byte[] payload) {
    PUBLISH message =
        new PUBLISHFactory.Mqtt3Builder()
            .withHivemqId(OWN_ID)
            .withTopic(topic)
            .withPayload(payload)
            .withQoS(QoS.AT_MOST_ONCE)
            .withOnwardQos(QoS.AT_MOST_ONCE)
            .withMessageExpiryInterval(PUBLISH.MESSAGE_EXPIRY_INTERVAL_NOT_SET)
            .build();
    FutureUtils.addExceptionLogger(publisher.publish(message, loop, OWN_ID));
  }

  /** True already just before the CONNACK, when HiveMQ has settled whether the session resumes. */
  boolean isConnected(String clientId) {
    return connections.get(clientId) != null;
  }

  /** Ends the session of a client that is offline. */
  void forget(String clientId) {
    FutureUtils.addExceptionLogger(sessions.setSessionExpiryInterval(clientId, 0));
    FutureUtils.addExceptionLogger(sessions.cleanClientData(clientId));
  }

  void refuseConnect(Channel channel, Mqtt5ConnAckReasonCode code, String reason) {
    dependencies.getMqttConnacker().connackError(channel, null, null, code, reason);
  }
}

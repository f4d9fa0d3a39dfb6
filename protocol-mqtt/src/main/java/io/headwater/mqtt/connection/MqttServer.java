package io.headwater.mqtt.connection;

import com.hivemq.mqtt.message.QoS;
import io.headwater.core.format.sparkplug.BirthRegistry;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.model.FatalErrors;
import io.headwater.core.net.ListenException;
import io.headwater.core.net.PreAuthMemory;
import io.headwater.core.net.Tls;
import io.headwater.core.net.TlsHandshakes;
import io.headwater.core.source.Listener;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.hivemq.HiveMq;
import io.headwater.mqtt.hivemq.LenientDecoder;
import io.headwater.mqtt.packet.CloseReason;
import io.headwater.mqtt.packet.MqttFramer;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.mqtt.session.ClientIdentity;
import io.headwater.mqtt.session.LoopTasks;
import io.headwater.mqtt.session.MqttSession;
import io.headwater.mqtt.session.OverflowLog;
import io.headwater.mqtt.session.SessionRegistry;
import io.headwater.mqtt.sparkplug.SparkplugHost;
import io.headwater.mqtt.transport.TransportLayers;
import io.headwater.mqtt.transport.UnsentBytesLimiter;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ScheduledFuture;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The broker's event loop, its sockets and all that they share. Its start and stop block. */
final class MqttServer {
  private static final long SWEEP_MILLIS = 250;
  private static final int ACCEPT_BACKLOG = 4096;

  /** The memory that all connections which have not signed in may hold together. */
  static final long PRE_AUTH_BYTES = 32L * Sizes.MB;

  /** HiveMQ needs a few turns of the loop to send the host's last STATE. */
  private static final long OFFLINE_MILLIS = 100;

  /** How long a stop waits for answers. It leaves time to close sockets and end the thread. */
  private static final Duration ANSWER_TIMEOUT = Listener.STOP_TIMEOUT.minusSeconds(1);

  /** One arena of 1 MB chunks, since there is one thread. Larger buffers are not pooled. */
  private static final ByteBufAllocator BUFFERS =
      new PooledByteBufAllocator(true, 0, 1, 8192, 7, 256, 8, false);

  private final ThreadFactory threads = new DefaultThreadFactory("headwater-mqtt");
  private final EventLoop loop =
      new MultiThreadIoEventLoopGroup(1, threads, NioIoHandler.newFactory()).next();
  private final HiveMq hiveMq;
  private final BrokerContext broker;
  private final UnsentBytesLimiter unsent;
  private final List<Channel> servers = new ArrayList<>();
  private final ChannelGroup connections = new DefaultChannelGroup(loop);
  private final OverflowLog tooMany =
      new OverflowLog("MQTT connections are at their limit: new ones are closed");
  private final ScheduledFuture<?> deadlineSweep;
  private final SparkplugHost.@Nullable Session host;

  /** The broker announces the gateway as any {@code sparkplug} host, until it stops. */
  MqttServer(
      Ingest ingest, BrokerLimits limits, @Nullable SparkplugHost sparkplug, Executor workers) {
    int packetBytes = MqttFramer.maxPublishBytes(ingest.limits());
    try {
      this.host = sparkplug == null ? null : sparkplug.begin();
      this.hiveMq = new HiveMq(loop, packetBytes, limits.retainedBytes(), this::identityOf);
    } catch (RuntimeException | LinkageError e) {
      endLoop();
      throw e;
    }
    SessionRegistry sessions = new SessionRegistry(loop, hiveMq, ingest, limits);
    PreAuthMemory preAuth = new PreAuthMemory(PRE_AUTH_BYTES, PreAuthMemory.Evict.LARGEST);
    OverflowLog preAuthFull =
        new OverflowLog(
            "MQTT connections that have not signed in are at their memory limit: one was closed");
    this.broker = new BrokerContext(ingest, hiveMq, sessions, preAuth, preAuthFull, workers);
    this.unsent = new UnsentBytesLimiter(packetBytes);
    BirthRegistry.in(ingest::stateOf).sendCommandsWith(this::publish);
    if (host != null) {
      hiveMq.reserve(host::isStateTopic);
      loop.execute(() -> publishState(true));
    }
    Runnable sweep = () -> forEachGate(PacketGate::checkDeadlines);
    this.deadlineSweep =
        loop.scheduleWithFixedDelay(sweep, SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
    // Netty drops a periodic task that throws, and then no sender would ever time out.
    deadlineSweep.addListener(
        ended -> {
          if (!ended.isCancelled()) {
            FatalErrors.report(ended.cause());
          }
        });
  }

  /** Opens one of the broker's addresses, and returns it with its real port. */
  Address listen(BrokerPort port, List<BrokerPort> all) throws ListenException {
    Address address = port.endpoint().address();
    InetSocketAddress resolved = new InetSocketAddress(address.host(), address.port());
    if (resolved.isUnresolved()) {
      throw new ListenException("mqtt", address, new IOException("the host name is unknown"));
    }
    ChannelFuture binding =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_BACKLOG, ACCEPT_BACKLOG)
            .childOption(ChannelOption.ALLOCATOR, BUFFERS)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            // Only the gate closes a socket: a sender that has gone may have left messages in it.
            .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
            .childOption(ChannelOption.AUTO_CLOSE, false)
            .childHandler(new PipelineBuilder(port, all))
            .bind(resolved)
            .awaitUninterruptibly();
    if (!binding.isSuccess()) {
      throw new ListenException("mqtt", address, binding.cause());
    }
    servers.add(binding.channel());
    return new Address(
        address.host(), ((InetSocketAddress) binding.channel().localAddress()).getPort());
  }

  /** Answers what is in flight, closes every socket and ends the thread. */
  void stop() {
    servers.forEach(server -> server.close().awaitUninterruptibly());
    loop.submit(() -> publishState(false)).awaitUninterruptibly();
    Runnable endAll = () -> forEachGate(gate -> gate.end(CloseReason.STOPPING));
    loop.schedule(endAll, host == null ? 0 : OFFLINE_MILLIS, TimeUnit.MILLISECONDS)
        .awaitUninterruptibly();
    connections.newCloseFuture().awaitUninterruptibly(ANSWER_TIMEOUT.toMillis());
    deadlineSweep.cancel(false);
    loop.submit(() -> forEachGate(PacketGate::closeNow)).awaitUninterruptibly();
    endLoop();
  }

  private void endLoop() {
    loop.shutdownGracefully(0, 500, TimeUnit.MILLISECONDS).awaitUninterruptibly();
  }

  private void publish(String topic, byte[] payload) {
    LoopTasks.later(loop, () -> hiveMq.publish(topic, payload, QoS.AT_MOST_ONCE, false));
  }

  private void publishState(boolean online) {
    if (host != null) {
      for (SparkplugHost.State state : host.states(online)) {
        hiveMq.publish(state.topic(), state.payload(), QoS.AT_LEAST_ONCE, true);
      }
    }
  }

  private @Nullable ClientIdentity identityOf(String sessionId) {
    MqttSession session = broker.sessions().find(sessionId);
    return session == null ? null : session.identity();
  }

  private void forEachGate(Consumer<PacketGate> action) {
    connections.forEach(channel -> action.accept(channel.pipeline().get(PacketGate.class)));
  }

  /** Builds the pipelines of one address. */
  private final class PipelineBuilder extends ChannelInitializer<SocketChannel> {
    private final BrokerPort port;
    private final boolean anonymousMaySubscribe;
    private final @Nullable TlsHandshakes handshakes;
    private final ChannelInitializer<Channel> hiveMqHandlers;

    PipelineBuilder(BrokerPort port, List<BrokerPort> all) {
      this.port = port;
      // One broker serves all addresses, so an open one must not expose a guarded one's messages.
      this.anonymousMaySubscribe = all.stream().noneMatch(other -> other.isGuardedFrom(port));
      Tls tls = port.endpoint().tls();
      this.handshakes = tls == null ? null : new TlsHandshakes(tls, Duration.ZERO, false);
      this.hiveMqHandlers = hiveMq.handlers(port.endpoint().address());
    }

    @Override
    protected void initChannel(SocketChannel channel) {
      ConnectHandler connects =
          new ConnectHandler(broker, port.listenerPort(), anonymousMaySubscribe, channel);
      if (!port.listenerPort().limiter().admit(channel, connects::reportRefusal)) {
        tooMany.report();
        return;
      }
      Limits limits = broker.ingest().limits();
      MqttFramer framer = new MqttFramer(limits, () -> HiveMq.isVersion5(channel));
      TransportLayers layers = new TransportLayers(channel);
      LenientDecoder decoder = hiveMq.decoder(connects::noteSender);
      PacketGate gate = new PacketGate(broker, connects, framer, decoder, layers);

      ChannelPipeline pipeline = channel.pipeline();
      pipeline.addLast(unsent.meter(channel, () -> gate.end(CloseReason.NOT_READING)), layers);
      if (handshakes != null) {
        layers.addTls(handshakes, gate::end);
      }
      if (port.websocket()) {
        layers.addWebSocket(port.endpoint(), MqttFramer.maxPublishBytes(limits), gate::end);
      }
      pipeline.addLast(framer, hiveMqHandlers);
      hiveMq.insertGate(pipeline, decoder, gate);
      connections.add(channel);
    }
  }
}

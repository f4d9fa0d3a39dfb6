package io.headwater.mqtt.connection;

import com.hivemq.mqtt.message.connect.CONNECT;
import com.hivemq.mqtt.message.reason.Mqtt5ConnAckReasonCode;
import io.headwater.core.auth.Credential;
import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.net.Channels;
import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.route.RouteTarget;
import io.headwater.core.text.Text;
import io.headwater.mqtt.hivemq.HiveMqChannels;
import io.headwater.mqtt.hivemq.RawConnect;
import io.headwater.mqtt.hivemq.SubscriptionPolicy;
import io.headwater.mqtt.packet.CloseReason;
import io.headwater.mqtt.packet.PublishMapper;
import io.headwater.mqtt.session.ClientIdentity;
import io.headwater.mqtt.session.LastWill;
import io.headwater.mqtt.session.LoopTasks;
import io.headwater.mqtt.session.MqttSession;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Takes one connection from its CONNECT to its session, or refuses it with a CONNACK. */
final class ConnectHandler {
  private final BrokerContext broker;
  private final ListenerPort listenerPort;
  private final boolean anonymousMaySubscribe;
  private final Channel channel;
  private final String address;
  private Sender sender;
  private @Nullable Request request;
  private @Nullable Accepted accepted;
  private Principal principal = Principal.ANONYMOUS;
  private Runnable unwatch = () -> {};
  private int keepAliveSeconds;
  private boolean isBridge;

  private record Request(
      CONNECT connect, int bytes, CompletableFuture<Principal> login, Runnable onRevoked) {}

  private record Accepted(ClientIdentity identity, @Nullable LastWill will, long cost) {}

  /** A refusal with its CONNACK code. */
  private static final class Denial extends Exception {
    private static final long serialVersionUID = 1L;

    private final Mqtt5ConnAckReasonCode code;

    Denial(Mqtt5ConnAckReasonCode code, String reason) {
      super(reason, null, false, false);
      this.code = code;
    }
  }

  ConnectHandler(
      BrokerContext broker,
      ListenerPort listenerPort,
      boolean anonymousMaySubscribe,
      Channel channel) {
    this.broker = broker;
    this.listenerPort = listenerPort;
    this.anonymousMaySubscribe = anonymousMaySubscribe;
    this.channel = channel;
    this.address = Channels.peerAddress(channel);
    this.sender = new Sender(Protocol.MQTT, address).at(address);
  }

  /** One broker serves all addresses, so an open one must not show what a guarded one is sent. */
  static boolean anonymousMaySubscribe(Endpoint own, List<BrokerPort> all) {
    return all.stream()
        .map(BrokerPort::endpoint)
        .allMatch(
            other -> other.anonymous() && (own.needsCertificate() || !other.needsCertificate()));
  }

  /** Notes what a CONNECT says of its sender, even if the packet turns out to be malformed. */
  void noteSender(RawConnect connect) {
    isBridge = connect.isBridge();
    if (!connect.clientId().isEmpty()) {
      sender = new Sender(Protocol.MQTT, Text.printable(connect.clientId())).at(address);
    }
  }

  /**
   * Starts the sign-in. Both callbacks run on the event loop.
   *
   * @param onAuthenticated says that it is time to {@link #decide}; possibly before this returns
   */
  void begin(CONNECT connect, int bytes, Runnable onAuthenticated, Runnable onRevoked) {
    keepAliveSeconds = connect.getKeepAlive();
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    CompletableFuture<Principal> login =
        listenerPort
            .authenticator()
            .signIn(
                ConnectMapper.credential(connect),
                tls == null ? null : tls.engine().getSession(),
                address);
    request = new Request(connect, bytes, login, onRevoked);
    if (login.isDone()) {
      onAuthenticated.run();
    } else {
      LoopTasks.whenDone(login, channel.eventLoop(), failure -> onAuthenticated.run());
    }
  }

  boolean isSigningIn() {
    return request != null;
  }

  boolean isRevoked() {
    return !principal.isValid();
  }

  int keepAliveSeconds() {
    return keepAliveSeconds;
  }

  /** The CONNECT for HiveMQ, or nothing if the sender has been refused. */
  Optional<CONNECT> decide() {
    Request pending = Objects.requireNonNull(request);
    request = null;
    try {
      return Optional.of(admit(pending));
    } catch (Denial denial) {
      String reason = Text.printable(String.valueOf(denial.getMessage()));
      broker.hiveMq().refuseConnect(channel, denial.code, reason);
      return Optional.empty();
    }
  }

  /** Begins or resumes the session, as HiveMQ has just told the client. */
  MqttSession beginSession(boolean resumed) {
    Accepted admitted = Objects.requireNonNull(accepted);
    accepted = null;
    return broker
        .sessions()
        .connect(admitted.identity(), resumed, admitted.will(), admitted.cost());
  }

  /** Tells the list of devices, if the close reason is a refusal. */
  void report(CloseReason why) {
    String reason = why.reason();
    if (why.isRefusal() && reason != null) {
      reportRefusal(reason);
    }
  }

  void reportRefusal(String reason) {
    broker.ingest().devices().refused(sender, reason);
  }

  void close() {
    unwatch.run();
  }

  private CONNECT admit(Request pending) throws Denial {
    CONNECT connect = pending.connect();
    principal = signedIn(pending);
    String table = PublishMapper.namedTable(connect.getUserProperties().asList());
    ClientIdentity identity =
        new ClientIdentity(
            connect.getClientIdentifier(),
            principal,
            address,
            table.isEmpty() ? null : table,
            !principal.isAnonymous() || anonymousMaySubscribe,
            isBridge);
    sender = identity.sender();
    LastWill will = LastWill.of(connect);
    if (connect.getAuthMethod() != null) {
      throw new Denial(
          Mqtt5ConnAckReasonCode.BAD_AUTHENTICATION_METHOD,
          "there is no enhanced authentication; send a password or a token");
    }
    requireAllowed(identity, will);
    // Ids, the table and the will stay in memory, as text.
    long cost =
        2L * (will == null ? identity.sessionId().length() + table.length() : pending.bytes());
    if (!broker.sessions().admits(identity.owner(), cost)) {
      throw new Denial(
          HiveMqChannels.isVersion5(channel)
              ? Mqtt5ConnAckReasonCode.QUOTA_EXCEEDED
              : Mqtt5ConnAckReasonCode.SERVER_UNAVAILABLE,
          "sessions are at their memory limit");
    }
    MqttSession earlier = broker.sessions().find(identity);
    if (earlier != null && broker.hiveMq().isConnected(identity.sessionId())) {
      broker.ingest().devices().tookOver(sender, earlier.identity().address(), address);
    }
    accepted = new Accepted(identity, will, cost);
    unwatch =
        principal.whenRevoked(() -> LoopTasks.later(channel.eventLoop(), pending.onRevoked()));
    HiveMqChannels.signIn(channel, identity.sessionId());
    Predicate<String> isAllowed = filter -> SubscriptionPolicy.maySubscribe(identity, filter);
    boolean cleanStart =
        connect.isCleanStart() || (earlier != null && !earlier.mayResume(isAllowed));
    return ConnectMapper.forHiveMq(connect, identity.sessionId(), cleanStart);
  }

  private static Principal signedIn(Request pending) throws Denial {
    try {
      return pending.login().join();
    } catch (CompletionException failure) {
      Refusal why = Refusal.from(failure);
      if (why.kind().isRetriable()) {
        throw new Denial(Mqtt5ConnAckReasonCode.SERVER_BUSY, why.reason());
      }
      boolean sentNone = ConnectMapper.credential(pending.connect()) instanceof Credential.None;
      throw new Denial(
          sentNone
              ? Mqtt5ConnAckReasonCode.NOT_AUTHORIZED
              : Mqtt5ConnAckReasonCode.BAD_USER_NAME_OR_PASSWORD,
          why.reason());
    }
  }

  private void requireAllowed(ClientIdentity identity, @Nullable LastWill will) throws Denial {
    try {
      if (identity.table() != null) {
        requireWritable(identity.table());
      }
      if (will != null) {
        identity
            .begin(broker.ingest())
            .requireAllowed(PublishMapper.of(will.toPublish(), identity.table()));
      }
    } catch (Refusal why) {
      throw new Denial(Mqtt5ConnAckReasonCode.NOT_AUTHORIZED, why.reason());
    }
  }

  /** The topics are not known yet, so the client's tables and the gateway's are asked apart. */
  private void requireWritable(String name) throws Denial, Refusal {
    RouteTarget target = broker.ingest().router().route(name, name);
    if (target instanceof RouteTarget.None none) {
      throw new Denial(Mqtt5ConnAckReasonCode.TOPIC_NAME_INVALID, none.reason());
    }
    if (target instanceof RouteTarget.Table named && !principal.mayWrite(named.table())) {
      throw new Refusal(
          Refusal.Kind.FORBIDDEN,
          "the client " + principal.name() + " may not write " + named.table());
    }
    broker.ingest().begin(sender).requireAllowed(new Message(name, name, List.of(), new byte[0]));
  }
}

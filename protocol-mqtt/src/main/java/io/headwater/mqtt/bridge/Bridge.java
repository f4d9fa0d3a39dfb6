package io.headwater.mqtt.bridge;

import io.headwater.core.auth.Principal;
import io.headwater.core.clock.Backoff;
import io.headwater.core.format.sparkplug.BirthRegistry;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.limits.ByteBudget;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.net.PemFiles;
import io.headwater.core.net.Tls;
import io.headwater.core.source.Connector;
import io.headwater.core.status.ConnectorStatus;
import io.headwater.core.status.ConnectorStatus.State;
import io.headwater.mqtt.sparkplug.SparkplugHost;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a connection to one broker and stores what it sends. Its start cannot fail, and waits for
 * nothing.
 */
final class Bridge extends VerticleBase implements Connector {
  private static final Duration FIRST_RECONNECT = Duration.ofMillis(250);
  private static final Duration LONGEST_RECONNECT = Duration.ofSeconds(30);
  private static final long TICK_MILLIS = 200;

  private final Ingest ingest;
  private final BridgeSettings settings;
  private final Sender sender;
  private final BridgeMonitor monitor;
  private final @Nullable SparkplugHost host;
  private final Backoff reconnects = new Backoff(LONGEST_RECONNECT);
  private @Nullable Running running;

  /** {@code host} is announced only to a broker whose Sparkplug topics the bridge takes. */
  Bridge(Ingest ingest, BridgeSettings settings, @Nullable SparkplugHost host) {
    boolean takesSparkplug =
        settings.filters().stream().anyMatch(SubscriptionFilter::takesSparkplug);
    this.host = settings.publishes() && takesSparkplug ? host : null;
    this.ingest = ingest;
    this.settings = settings;
    this.sender = new Sender(Protocol.MQTT, settings.name(), settings.name());
    this.monitor = new BridgeMonitor(settings);
  }

  /** Any thread may ask. */
  @Override
  public ConnectorStatus status() {
    return monitor.health();
  }

  @Override
  public Future<?> start() {
    List<SubscriptionFilter> wanted = new ArrayList<>(settings.filters());
    if (host != null) {
      wanted.add(new SubscriptionFilter(host.willTopic()));
    }
    Running started = new Running(new KnownSubscriptions(ingest, sender, settings, wanted));
    running = started;
    vertx.setPeriodic(TICK_MILLIS, unused -> started.tick());
    started.connect();
    return Future.succeededFuture();
  }

  @Override
  public Future<?> stop() {
    return running == null ? Future.succeededFuture() : running.stop();
  }

  /** Blocks. The files are read for each attempt, so a renewal needs no restart. */
  private NetClientOptions options() throws IOException {
    long timeoutMillis = ingest.limits().connectTimeout().toMillis();
    NetClientOptions options = new NetClientOptions().setConnectTimeout((int) timeoutMillis);
    BridgeSettings.TlsFiles tls = settings.tls();
    if (tls == null) {
      return options;
    }
    options.setSsl(true).setHostnameVerificationAlgorithm("HTTPS");
    options.setEnabledSecureTransportProtocols(Tls.PROTOCOLS);
    options.setSslHandshakeTimeout(timeoutMillis).setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS);
    if (tls.ca() != null) {
      options.setTrustOptions(TrustOptions.wrap(PemFiles.trust(tls.ca())));
    }
    if (tls.cert() != null && tls.key() != null) {
      options.setKeyCertOptions(KeyCertOptions.wrap(PemFiles.keys(tls.cert(), tls.key())));
    }
    return options;
  }

  /** The bridge between its start and its stop. */
  private final class Running implements BridgeIngester.Listener {
    private final KnownSubscriptions subscriptions;
    private final BridgeIngester ingester;
    private final ByteBudget.Account account;
    private final Runnable endCommands;
    private @Nullable BridgeConnection connection;
    private boolean filtersSaved;
    private boolean stopped;

    Running(KnownSubscriptions subscriptions) {
      this.subscriptions = subscriptions;
      this.ingester =
          new BridgeIngester(
              context,
              ingest,
              sender,
              Principal.internal(settings.name(), settings.tables()),
              monitor,
              this);
      this.account = ingest.budget().open(() -> context.runOnContext(unused -> regulate()));
      this.endCommands =
          BirthRegistry.in(ingest::stateOf)
              .sendCommandsWith(
                  settings.name(),
                  (topic, payload) -> context.runOnContext(unused -> command(topic, payload)));
    }

    private void command(String topic, byte[] payload) {
      if (connection != null && settings.publishes()) {
        connection.command(topic, payload);
      }
    }

    @Override
    public void onSettled(List<ReceivedPublish> settled) {
      if (connection != null) {
        connection.acknowledge(settled);
      }
      regulate();
    }

    /**
     * The queue can stay full for days, and the bridge must not keep the byte budget from other
     * senders.
     */
    @Override
    public void onBlocked() {
      if (ingest.budget().isNearlySpent()) {
        if (connection != null) {
          connection.leave(
              new BridgeProblem("the bridge left to free memory", "It reconnects by itself."));
        }
        ingester.abandon();
        regulate();
      }
    }

    void tick() {
      if (connection != null) {
        connection.tick(System.nanoTime());
      }
    }

    void connect() {
      if (stopped) {
        return;
      }
      // The waiting messages' packet ids belong to the last connection, and mean nothing on the
      // next.
      if (!ingester.isEmpty()) {
        vertx.setTimer(TICK_MILLIS, unused -> connect());
        return;
      }
      Future<?> ready =
          filtersSaved
              ? Future.succeededFuture()
              : context
                  .executeBlocking(subscriptions::load)
                  .compose(loaded -> Future.fromCompletionStage(loaded.saveWanted(), context));
      ready
          .transform(
              saved ->
                  saved.succeeded()
                      ? openSocket()
                      : Future.succeededFuture(BridgeProblem.blocked(Refusal.from(saved.cause()))))
          .onSuccess(this::reconnect);
    }

    Future<?> stop() {
      stopped = true;
      return ingester
          .stop()
          .transform(
              unused ->
                  connection == null
                      ? Future.succeededFuture()
                      : connection.leave(BridgeProblem.NONE))
          .andThen(
              unused -> {
                ingester.abandon();
                account.close();
                endCommands.run();
              });
    }

    /** The future gets the reason why the attempt, or the connection that it made, ended. */
    private Future<BridgeProblem> openSocket() {
      filtersSaved = true;
      return context
          .executeBlocking(Bridge.this::options)
          .transform(
              options -> {
                if (options.failed()) {
                  return Future.succeededFuture(
                      new BridgeProblem(
                          String.valueOf(options.cause().getMessage()), "Check the files in tls."));
                }
                return stopped
                    ? Future.succeededFuture(BridgeProblem.NONE)
                    : openSocket(options.result());
              })
          .otherwise(BridgeProblem::of);
    }

    private Future<BridgeProblem> openSocket(NetClientOptions options) {
      NetClient client = vertx.createNetClient(options);
      return client
          .connect(settings.broker().port(), settings.broker().host())
          .compose(this::serve)
          .andThen(unused -> client.close());
    }

    private Future<BridgeProblem> serve(NetSocket socket) {
      if (stopped) {
        return Future.succeededFuture(BridgeProblem.NONE);
      }
      BridgeConnection opened =
          new BridgeConnection(
              socket,
              settings,
              ingest.limits(),
              subscriptions,
              ingester,
              monitor,
              host == null ? null : host.begin());
      connection = opened;
      return opened
          .open(
              () -> {
                ingester.store();
                regulate();
              })
          .andThen(
              unused -> {
                connection = null;
                regulate();
                // Not at CONNACK: two clients with one id would take turns as fast as they can.
                if (opened.ageNanos() > LONGEST_RECONNECT.toNanos()) {
                  reconnects.reset();
                }
              });
    }

    private void reconnect(BridgeProblem why) {
      if (!stopped) {
        monitor.setState(State.DISCONNECTED, why);
        vertx.setTimer(reconnects.next(FIRST_RECONNECT).toMillis(), unused -> connect());
      }
    }

    private void regulate() {
      boolean inBudget =
          account.hold(ingester.bytes() + (connection == null ? 0 : connection.heldBytes()));
      if (connection != null) {
        connection.setReading(inBudget && ingester.hasRoom());
      }
    }
  }
}

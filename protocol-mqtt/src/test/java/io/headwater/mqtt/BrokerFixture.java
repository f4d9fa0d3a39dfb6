package io.headwater.mqtt;

import static org.awaitility.Awaitility.await;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.model.Format;
import io.headwater.core.model.TableName;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.SourcePattern;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.QueueSettings;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.awaitility.core.ConditionFactory;

/** A listener on a real queue and a free port. */
public final class BrokerFixture implements AutoCloseable {
  static final String TABLE = "main.iot.readings";
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final Router ROUTES =
      new Router(
          List.of(
              new Route(new SourcePattern("ignored/#"), null, Format.JSON),
              new Route(new SourcePattern("spBv1.0/#"), new TableName(TABLE), Format.SPARKPLUG),
              new Route(new SourcePattern("raw/#"), new TableName(TABLE), Format.RAW)),
          null);

  final QueueFixture queue;
  final Ingest ingest;
  final MqttListener listener;
  private final Vertx vertx = Vertx.vertx();
  private final List<RawClient> clients = new ArrayList<>();
  private final String deployment;

  BrokerFixture(Path directory) throws IOException {
    this(directory, Limits.DEFAULTS, QueueSettings.DEFAULTS);
  }

  BrokerFixture(Path directory, Limits limits, QueueSettings settings) throws IOException {
    this(
        directory,
        limits,
        settings,
        List.of(ListenerPort.open(new Address("127.0.0.1", 0), limits)),
        BrokerLimits.DEFAULTS);
  }

  BrokerFixture(
      Path directory,
      Limits limits,
      QueueSettings settings,
      List<ListenerPort> listenerPorts,
      BrokerLimits bounds)
      throws IOException {
    queue = new QueueFixture(directory.resolve("queue"), settings);
    ingest = queue.ingest(ROUTES, limits);
    listener = new MqttListener(ingest, listenerPorts, bounds, directory.resolve("mqtt"));
    deployment = vertx.deployVerticle(listener).await();
  }

  public static ConditionFactory eventually() {
    return await().pollInterval(Duration.ofMillis(10)).atMost(PATIENCE);
  }

  int port() {
    return port(0);
  }

  int port(int index) {
    return listener.addresses().get(index).port();
  }

  /** A socket that has sent nothing yet. */
  RawClient open(int version) throws IOException {
    return open(new Socket("127.0.0.1", port()), version);
  }

  RawClient open(Socket socket, int version) throws IOException {
    RawClient client = new RawClient(socket, version);
    clients.add(client);
    return client;
  }

  RawClient connect(int version, String clientId) throws IOException {
    return connect(new Connect(version, clientId));
  }

  RawClient connect(Connect connect) throws IOException {
    RawClient client = open(connect.version);
    client.connect(connect);
    return client;
  }

  /** Sends a CONNECT to one of the addresses, and leaves the answer unread. */
  RawClient knock(int index, Connect connect) throws IOException {
    RawClient client = open(new Socket("127.0.0.1", port(index)), connect.version);
    client.send(connect.bytes());
    return client;
  }

  /** What the list of devices shows as each one's last refusal. */
  List<String> refusals() {
    return ingest.devices().all().stream()
        .filter(device -> device.lastRefusal() != null)
        .map(device -> device.name() + ": " + Objects.requireNonNull(device.lastRefusal()).text())
        .toList();
  }

  List<String> stored() {
    return queue.payloads(TABLE);
  }

  long tally(RefusalCounts.Outcome outcome) {
    return ingest.refusals().get(outcome);
  }

  /** Stops the listener as the gateway does. */
  Future<Void> stop() {
    ingest.stopTaking();
    return vertx.undeploy(deployment);
  }

  @Override
  public void close() throws IOException {
    queue.gate().release();
    for (RawClient client : clients) {
      client.close();
    }
    vertx.close().await();
    queue.close();
  }
}

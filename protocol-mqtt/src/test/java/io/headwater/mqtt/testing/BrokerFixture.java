package io.headwater.mqtt.testing;

import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.format.sparkplug.SparkplugFormat;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.headwater.mqtt.connection.BrokerPort;
import io.headwater.mqtt.connection.MqttListener;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An MQTT listener on a real queue and free ports. */
public final class BrokerFixture extends TestGateway {

  private static final Router ROUTES =
      new Router(
          List.of(
              new Route(new SourcePattern("ignored/#"), null, JsonFormat.JSON),
              new Route(
                  new SourcePattern("spBv1.0/#"), new TableName(TABLE), SparkplugFormat.SPARKPLUG),
              new Route(new SourcePattern("raw/#"), new TableName(TABLE), RawFormat.RAW)),
          null);

  final MqttListener listener;
  private final List<RawClient> clients = new ArrayList<>();

  public BrokerFixture(Path directory) throws IOException {
    this(directory, Limits.DEFAULTS, QueueSettings.DEFAULTS);
  }

  public BrokerFixture(Path directory, Limits limits, QueueSettings settings) throws IOException {
    this(
        directory,
        limits,
        settings,
        List.of(new BrokerPort(TestClients.openPort(ANY_PORT, limits), false)),
        BrokerLimits.DEFAULTS);
  }

  BrokerFixture(
      Path directory,
      Limits limits,
      QueueSettings settings,
      List<BrokerPort> ports,
      BrokerLimits bounds)
      throws IOException {
    super(new QueueFixture(directory.resolve("queue"), settings), ROUTES, limits);
    listener = deploy(new MqttListener(ingest(), ports, bounds, null));
  }

  public int port(int index) {
    return listener.addresses().get(index).port();
  }

  /** A socket that has sent nothing yet. */
  public RawClient open(int version) throws IOException {
    return open(new Socket("127.0.0.1", port()), version);
  }

  public RawClient open(Socket socket, int version) throws IOException {
    RawClient client = new RawClient(socket, version);
    clients.add(client);
    return client;
  }

  public RawClient connect(int version, String clientId) throws IOException {
    return connect(new ConnectBuilder(version, clientId));
  }

  public RawClient connect(ConnectBuilder connect) throws IOException {
    RawClient client = open(connect.version);
    client.connect(connect);
    return client;
  }

  /** Sends a CONNECT to one of the addresses, and leaves the answer unread. */
  public RawClient sendConnect(int index, ConnectBuilder connect) throws IOException {
    RawClient client = open(new Socket("127.0.0.1", port(index)), connect.version);
    client.send(connect.bytes());
    return client;
  }

  @Override
  public void close() throws IOException {
    store().gate().release();
    for (RawClient client : clients) {
      client.close();
    }
    super.close();
  }
}

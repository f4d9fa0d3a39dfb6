package io.headwater.mqtt.testing;

import io.headwater.core.limits.Limits;
import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.Tls;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.headwater.mqtt.connection.BrokerPort;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A list of clients, and brokers that go by it. */
public final class BrokerSetup {
  public static final Port GUARDED = new Port(null, false, false);
  public static final Port OPEN = new Port(null, true, false);

  /** What one free port of a broker asks of its senders. */
  public record Port(@Nullable Tls tls, boolean anonymous, boolean websocket) {
    Endpoint endpoint() {
      return new Endpoint(TestGateway.ANY_PORT, tls, anonymous, false);
    }
  }

  /** A pump that is tied to its topics, a screen that hears all, and a rival. */
  public final TestClients testClients =
      new TestClients(
          TestClients.client(
              "pump",
              List.of("main.iot.*"),
              List.of("main.iot.readings", "main.hr.pay", "raw/pump/#"),
              List.of("raw/pump/#")),
          TestClients.client("screen", List.of("*"), List.of(), List.of("#")),
          TestClients.client("rival", List.of("*"), List.of(), List.of("#")));

  private List<ListenerPort> listenerPorts = List.of();

  public void add(
      String name, List<String> tables, List<String> topics, List<String> subscriptions) {
    testClients.add(TestClients.client(name, tables, topics, subscriptions));
  }

  public int openConnections() {
    return listenerPorts.get(0).limiter().openConnections();
  }

  public BrokerFixture start(Path directory, Port... ports) throws IOException {
    return start(directory, Limits.DEFAULTS, BrokerLimits.DEFAULTS, ports);
  }

  public BrokerFixture start(Path directory, Limits limits, BrokerLimits bounds, Port... ports)
      throws IOException {
    listenerPorts =
        testClients.listenerPorts(
            limits, Stream.of(ports).map(Port::endpoint).toArray(Endpoint[]::new));
    List<BrokerPort> opened =
        IntStream.range(0, ports.length)
            .mapToObj(i -> new BrokerPort(listenerPorts.get(i), ports[i].websocket()))
            .toList();
    return new BrokerFixture(directory, limits, QueueSettings.DEFAULTS, opened, bounds);
  }
}

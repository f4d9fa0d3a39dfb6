package io.headwater.mqtt;

import io.headwater.core.limits.Limits;
import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.testing.Roster;
import io.headwater.core.testing.TestGateway;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.storage.QueueSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A list of clients, and brokers that go by it. */
final class Site {
  static final Endpoint GUARDED = new Endpoint(TestGateway.ANY_PORT, null, false, false, false);
  static final Endpoint OPEN = Endpoint.open(TestGateway.ANY_PORT);

  /** A pump that is tied to its topics, a screen that hears all, and a rival. */
  final Roster roster =
      new Roster(
          Roster.client(
              "pump",
              List.of("main.iot.*"),
              List.of("main.iot.readings", "main.hr.pay", "raw/pump/#"),
              List.of("raw/pump/#")),
          Roster.client("screen", List.of("*"), List.of(), List.of("#")),
          Roster.client("rival", List.of("*"), List.of(), List.of("#")));

  private List<ListenerPort> listenerPorts = List.of();

  void add(String name, List<String> tables, List<String> topics, List<String> subscriptions) {
    roster.add(Roster.client(name, tables, topics, subscriptions));
  }

  int openConnections() {
    return listenerPorts.get(0).limiter().openConnections();
  }

  BrokerFixture start(Path directory, Endpoint... endpoints) throws IOException {
    return start(directory, Limits.DEFAULTS, BrokerLimits.DEFAULTS, endpoints);
  }

  BrokerFixture start(Path directory, Limits limits, BrokerLimits bounds, Endpoint... endpoints)
      throws IOException {
    listenerPorts = roster.listenerPorts(limits, endpoints);
    return new BrokerFixture(directory, limits, QueueSettings.DEFAULTS, listenerPorts, bounds);
  }
}

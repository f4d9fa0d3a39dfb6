package io.headwater.mqtt;

import io.headwater.core.auth.Client;
import io.headwater.core.auth.Clients;
import io.headwater.core.auth.Logins;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.auth.Tokens;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.net.ConnectionLimiter;
import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;
import io.headwater.mqtt.session.BrokerLimits;
import io.headwater.storage.QueueSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A list of clients, and brokers that go by it. */
final class Site {
  static final Address ANY_PORT = new Address("127.0.0.1", 0);
  static final Endpoint GUARDED = new Endpoint(ANY_PORT, null, false, false, false);
  static final Endpoint OPEN = Endpoint.open(ANY_PORT);

  private final Map<String, Client> listed = new HashMap<>();
  private final Clients clients = new Clients();
  private final Tokens tokens =
      new Tokens(new byte[32], Duration.ofHours(1), MachineClock.system()::now, clients);
  private final Logins logins = new Logins(clients, tokens, Duration.ofMillis(20));

  private ConnectionLimiter seats = new ConnectionLimiter(0, 0);

  /** With a pump that is tied to its topics, a screen that hears all, and a rival. */
  Site() {
    add(
        "pump",
        List.of("main.iot.*"),
        List.of("main.iot.readings", "main.hr.pay", "raw/pump/#"),
        List.of("raw/pump/#"));
    add("screen", List.of("*"), List.of(), List.of("#"));
    add("rival", List.of("*"), List.of(), List.of("#"));
  }

  static String secretOf(String client) {
    return "secret-of-" + client;
  }

  void add(String name, List<String> tables, List<String> topics, List<String> subscriptions) {
    add(new Client(name, SecretHash.ofNewSecret(secretOf(name)), tables, topics, subscriptions));
  }

  void add(Client client) {
    listed.put(client.name(), client);
    clients.replaceAll(listed.values());
  }

  void remove(String name) {
    listed.remove(name);
    clients.replaceAll(listed.values());
  }

  int seatsTaken() {
    return seats.openConnections();
  }

  String token(String client) {
    return tokens.issue(Objects.requireNonNull(clients.grantsOf(client)), List.of());
  }

  BrokerFixture start(Path directory, Endpoint... endpoints) throws IOException {
    return start(directory, Limits.DEFAULTS, BrokerLimits.DEFAULTS, endpoints);
  }

  BrokerFixture start(Path directory, Limits limits, BrokerLimits bounds, Endpoint... endpoints)
      throws IOException {
    seats = new ConnectionLimiter(limits.connections(), limits.connectionsPerAddress());
    List<ListenerPort> listenerPorts =
        Stream.of(endpoints).map(endpoint -> new ListenerPort(endpoint, logins, seats)).toList();
    return new BrokerFixture(directory, limits, QueueSettings.DEFAULTS, listenerPorts, bounds);
  }
}

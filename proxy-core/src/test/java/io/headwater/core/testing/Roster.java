package io.headwater.core.testing;

import io.headwater.core.auth.Client;
import io.headwater.core.auth.Clients;
import io.headwater.core.auth.Logins;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.auth.Tokens;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.model.Receipt;
import io.headwater.core.net.ConnectionLimiter;
import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.Tls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Three clients and a clock, for the tests of a listener on loopback. */
public final class Roster {
  /** That of "pump", who may write main.iot.*. */
  public static final String PUMP_SECRET = SecretHash.newSecret();

  /** That of "valve", who may write the same. */
  public static final String VALVE_SECRET = SecretHash.newSecret();

  /** The chosen password of "meter", who may write the same. Its check is slow. */
  public static final String METER_PASSWORD = "a+b %41:é";

  private static final SecretHash METER_HASH = SecretHash.ofPassword(METER_PASSWORD);
  private static final Duration LIFETIME = Duration.ofHours(1);

  private final Clients clients = new Clients();
  private final AtomicLong skippedMicros = new AtomicLong();
  private final Tokens tokens = new Tokens(new byte[32], LIFETIME, this::now, clients);
  private final Logins logins = new Logins(clients, tokens, Duration.ofMillis(20));

  public Roster() {
    remove("");
  }

  public ListenerPort listenerPort(Tls tls, boolean anonymous, Limits limits) {
    return new ListenerPort(
        new Endpoint(new Address("127.0.0.1", 0), tls, anonymous, false, false),
        logins,
        new ConnectionLimiter(limits.connections(), limits.connectionsPerAddress()));
  }

  /** Leaves the others on the list. */
  public void remove(String name) {
    clients.replaceAll(
        Stream.of(
                client("pump", SecretHash.ofNewSecret(PUMP_SECRET)),
                client("valve", SecretHash.ofNewSecret(VALVE_SECRET)),
                client("meter", METER_HASH))
            .filter(client -> !client.name().equals(name))
            .toList());
  }

  public String tokenOf(String name) {
    return tokens.issue(clients.grantsOf(name), List.of());
  }

  public void expireTokens() {
    skippedMicros.addAndGet(LIFETIME.toNanos() / 1000);
  }

  /** The default limits, with these for connections. */
  public static Limits limits(int connections, Duration connectTimeout) {
    Limits usual = Limits.DEFAULTS;
    return new Limits(
        usual.recordBytes(),
        usual.requestBytes(),
        usual.nestingDepth(),
        usual.bufferBytes(),
        connections,
        usual.requestTimeout(),
        connections,
        connectTimeout);
  }

  private static Client client(String name, SecretHash secret) {
    return new Client(name, secret, List.of("main.iot.*"), List.of(), List.of());
  }

  private Receipt now() {
    Receipt now = MachineClock.system().now();
    return new Receipt(
        now.wallMicros(), now.bootId(), now.monotonicMicros() + skippedMicros.get(), now.clock());
  }
}

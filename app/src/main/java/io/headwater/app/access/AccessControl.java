package io.headwater.app.access;

import io.headwater.app.config.Config;
import io.headwater.app.config.ListenerConfig;
import io.headwater.core.access.Clients;
import io.headwater.core.access.Doorman;
import io.headwater.core.access.Endpoint;
import io.headwater.core.access.Logins;
import io.headwater.core.access.Seats;
import io.headwater.core.access.Tls;
import io.headwater.core.access.Tokens;
import io.headwater.core.clock.MachineClock;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Makes the listeners' doormen, which share the clients, the tokens and the seats. */
public final class AccessControl {
  private static final Duration FAILED_LOGIN_DELAY = Duration.ofSeconds(1);

  private final KeyFile tokenKey;
  private final Logins logins;
  private final Seats seats;
  private final List<Tls> certificates = new CopyOnWriteArrayList<>();

  public AccessControl(Config config, Clients clients, int connections) throws IOException {
    this.tokenKey = KeyFile.readOrCreate(config.dataDir().resolve("token.key"));
    byte[] key = HexFormat.of().parseHex(tokenKey.key());
    this.logins =
        new Logins(
            clients,
            new Tokens(key, config.tokenLifetime(), MachineClock.system()::now, clients),
            FAILED_LOGIN_DELAY);
    this.seats = new Seats(connections, config.limits().connectionsPerAddress());
  }

  public Doorman doorman(ListenerConfig listener) throws IOException {
    Endpoint endpoint =
        new Endpoint(
            listener.address(),
            tls(listener.tls()),
            listener.anonymous(),
            listener.plaintextSecrets(),
            listener.websocket());
    return new Doorman(endpoint, logins, seats);
  }

  /** Reads the files, which {@link #refreshCertificates} then watches. */
  public @Nullable Tls tls(Tls.@Nullable Source source) throws IOException {
    if (source == null) {
      return null;
    }
    Tls tls = new Tls(source);
    certificates.add(tls);
    return tls;
  }

  /** Blocks. */
  public void refreshCertificates() {
    certificates.forEach(Tls::refresh);
  }

  public KeyFile tokenKey() {
    return tokenKey;
  }

  public int connections() {
    return seats.taken();
  }

  public long failedLogins() {
    return logins.failures();
  }
}

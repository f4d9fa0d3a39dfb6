package io.headwater.app.access;

import io.headwater.app.config.Config;
import io.headwater.core.auth.Clients;
import io.headwater.core.auth.Logins;
import io.headwater.core.auth.Tokens;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.net.CertificateEnd;
import io.headwater.core.net.ConnectionLimiter;
import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.Tls;
import io.headwater.core.source.ListenerConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Makes the listeners' ports, which share the clients, the tokens and the connection limit. */
public final class AccessControl {
  private static final Duration FAILED_LOGIN_DELAY = Duration.ofSeconds(1);

  private final KeyFile tokenKey;
  private final Logins logins;
  private final ConnectionLimiter connectionLimiter;
  private final List<Tls> certificates = new CopyOnWriteArrayList<>();

  public AccessControl(Config config, Clients clients, int connections) throws IOException {
    this.tokenKey = KeyFile.readOrCreate(config.dataDir().resolve("token.key"));
    byte[] key = HexFormat.of().parseHex(tokenKey.key());
    Tokens tokens = new Tokens(key, config.tokenLifetime(), MachineClock.system()::now, clients);
    this.logins = new Logins(clients, tokens, FAILED_LOGIN_DELAY);
    this.connectionLimiter =
        new ConnectionLimiter(connections, config.limits().connectionsPerAddress());
  }

  public ListenerPort listenerPort(ListenerConfig listener) throws IOException {
    Tls tls = tls(listener.tls());
    Endpoint endpoint =
        new Endpoint(listener.address(), tls, listener.anonymous(), listener.plaintextSecrets());
    return new ListenerPort(endpoint, logins, connectionLimiter);
  }

  /** Reads a certificate's files, which {@link #refreshCertificates} then watches. */
  public @Nullable Tls tls(Tls.@Nullable Paths source) throws IOException {
    if (source == null) {
      return null;
    }
    Tls tls = new Tls(source);
    certificates.add(tls);
    return tls;
  }

  /** Rereads the certificates whose files have changed. Blocks. */
  public void refreshCertificates() {
    certificates.forEach(Tls::refresh);
  }

  public List<CertificateEnd> certificateEnds() {
    return certificates.stream().flatMap(tls -> tls.ends().stream()).toList();
  }

  public KeyFile tokenKey() {
    return tokenKey;
  }

  public int connections() {
    return connectionLimiter.openConnections();
  }

  public long failedLogins() {
    return logins.failures();
  }
}

package io.headwater.mqtt.connection;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.limits.Limits;
import io.headwater.core.net.ConnectionLimiter;
import io.headwater.core.net.Endpoint;
import io.headwater.core.net.ListenerPort;
import io.headwater.core.net.Tls;
import io.netty.channel.Channel;
import io.vertx.core.http.ClientAuth;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** What the connections of one address have in common. */
public final class Entrance {
  /** Clients that resume by ticket need no entry. */
  private static final int CACHED_TLS_SESSIONS = 256;

  private final ListenerPort listenerPort;
  private final Limits limits;
  private final boolean anonymousMaySubscribe;
  private volatile @Nullable SSLContext tlsContext;

  public Entrance(ListenerPort listenerPort, List<ListenerPort> all, Ingest ingest) {
    this.listenerPort = listenerPort;
    this.limits = ingest.limits();
    // One broker serves all addresses, so an open one must not show what a guarded one is sent.
    this.anonymousMaySubscribe =
        all.stream()
            .map(ListenerPort::endpoint)
            .allMatch(
                other ->
                    other.anonymous()
                        && (needsCertificate(listenerPort.endpoint()) || !needsCertificate(other)));
    Tls tls = listenerPort.endpoint().tls();
    if (tls != null) {
      tls.onRenewal(() -> load(tls));
      load(tls);
    }
  }

  public Endpoint endpoint() {
    return listenerPort.endpoint();
  }

  ConnectionLimiter seats() {
    return listenerPort.limiter();
  }

  public Limits limits() {
    return limits;
  }

  ConnectHandler connects(BrokerContext broker, Channel channel, String address) {
    return new ConnectHandler(broker, listenerPort, anonymousMaySubscribe, channel, address);
  }

  /** An engine with today's certificate, or null if the address has no TLS. */
  public @Nullable SSLEngine newEngine() {
    SSLContext context = tlsContext;
    Tls tls = endpoint().tls();
    if (context == null || tls == null) {
      return null;
    }
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(false);
    engine.setEnabledProtocols(Tls.PROTOCOLS.toArray(String[]::new));
    if (needsCertificate(endpoint())) {
      engine.setNeedClientAuth(true);
    } else {
      engine.setWantClientAuth(tls.asksForCertificates());
    }
    return engine;
  }

  private static boolean needsCertificate(Endpoint endpoint) {
    return endpoint.tls() != null && endpoint.tls().clientAuth() == ClientAuth.REQUIRED;
  }

  private synchronized void load(Tls tls) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      TrustManagerFactory trust = tls.trust();
      context.init(
          tls.keys().getKeyManagers(), trust == null ? null : trust.getTrustManagers(), null);
      context.getServerSessionContext().setSessionCacheSize(CACHED_TLS_SESSIONS);
      tlsContext = context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java has no TLS", e);
    }
  }
}

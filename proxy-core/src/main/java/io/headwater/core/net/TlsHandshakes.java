package io.headwater.core.net;

import io.headwater.core.concurrent.DaemonThreads;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;

/** Gives a listener's sockets their TLS, with the latest certificate. Thread-safe. */
public final class TlsHandshakes {
  private static final int MAX_CACHED_SESSIONS = 1024;
  private static final ApplicationProtocolConfig HTTP2 =
      new ApplicationProtocolConfig(
          ApplicationProtocolConfig.Protocol.ALPN,
          ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
          ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
          ApplicationProtocolNames.HTTP_2);

  /**
   * One thread does the public-key work of all listeners, so that a crowd takes one core at most.
   * An open socket has one task waiting at most, and that of a closed one is skipped.
   */
  private static final Executor THREAD = DaemonThreads.pool("tls-handshakes", 1, Integer.MAX_VALUE);

  private final Duration timeout;
  private volatile SslContext context;

  /** With {@code http2}, the handshake offers HTTP/2 by ALPN. */
  public TlsHandshakes(Tls tls, Duration timeout, boolean http2) {
    this.timeout = timeout;
    this.context = contextOf(tls, http2);
    tls.onRenewal(() -> context = contextOf(tls, http2));
  }

  /**
   * An engine for a protocol that makes its own handler with {@link #executorFor}. The engine has
   * Java's default cipher suites, which are more than Netty's: firmware may know only one.
   */
  public SSLEngine newEngine(ByteBufAllocator allocator) {
    JdkSslContext current = (JdkSslContext) context;
    SSLEngine engine = current.newEngine(allocator);
    engine.setEnabledCipherSuites(
        current.context().getServerSocketFactory().getDefaultCipherSuites());
    return engine;
  }

  /** The executor for a handshake's heavy work. It skips the tasks of a closed socket. */
  public static Executor executorFor(Channel channel) {
    return task ->
        THREAD.execute(
            () -> {
              if (channel.isOpen()) {
                task.run();
              }
            });
  }

  public SslHandler handlerFor(Channel channel) {
    SslHandler handler = context.newHandler(channel.alloc(), executorFor(channel));
    handler.setHandshakeTimeoutMillis(timeout.toMillis());
    return handler;
  }

  /** Netty's builder would load all of BouncyCastle, to read a key with which it tests Java. */
  private static SslContext contextOf(Tls tls, boolean http2) {
    try {
      TrustManagerFactory trust = tls.trust();
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          tls.keys().getKeyManagers(), trust == null ? null : trust.getTrustManagers(), null);
      context.getServerSessionContext().setSessionCacheSize(MAX_CACHED_SESSIONS);
      return new JdkSslContext(
          context,
          /* isClient= */ false,
          /* ciphers= */ null,
          IdentityCipherSuiteFilter.INSTANCE,
          http2 ? HTTP2 : ApplicationProtocolConfig.DISABLED,
          tls.clientAuth(),
          Tls.PROTOCOLS.toArray(String[]::new),
          /* startTls= */ false);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}

package io.headwater.zerobus.flight;

import com.google.common.primitives.Ints;
import io.headwater.core.egress.Urls;
import io.headwater.zerobus.flight.FlightFailure.Reason;
import io.netty.channel.Channel;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.ProxyOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.SocketException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Makes connections to the endpoint, directly or through the proxy, and keeps the newest. */
final class FlightConnector {
  private final FlightSettings settings;
  private final Context context;
  private final CountingChannelFactory sockets;
  private final HttpClientAgent http;
  private final List<FlightConnection> open = new ArrayList<>();
  private volatile @Nullable Trust trust;
  private @Nullable Future<FlightConnection> connecting;

  /** The count of failed connects. It rotates the addresses, so a dead one is not always first. */
  private int failures;

  FlightConnector(FlightSettings settings, Context context, CountingChannelFactory sockets) {
    this.settings = settings;
    this.context = context;
    this.sockets = sockets;
    HttpClientOptions options =
        new HttpClientOptions()
            .setProtocolVersion(HttpVersion.HTTP_2)
            .setHttp2ClearTextUpgrade(false)
            .setInitialSettings(new Http2Settings().setPushEnabled(false))
            .setConnectTimeout(Ints.saturatedCast(settings.connectTimeout().toMillis()));
    this.http = context.owner().createHttpClient(options);
  }

  /** A kept connection that still answers, or else a new one. Fails with a FlightFailure. */
  Future<FlightConnection> connection() {
    for (FlightConnection kept : open) {
      if (kept.takesCalls()) {
        return kept.check()
            .compose(checked -> kept.takesCalls() ? Future.succeededFuture(kept) : connection());
      }
    }
    if (connecting == null || connecting.isComplete()) {
      connecting = connect();
    }
    return connecting;
  }

  /** The open connections: more than one if the server limits calls, or is ending a connection. */
  List<FlightConnection> all() {
    return List.copyOf(open);
  }

  private Future<FlightConnection> connect() {
    long startNanos = System.nanoTime();
    Future<HttpClientConnection> attempt =
        context.executeBlocking(this::prepare, false).compose(this::connectToAny);
    return attempt
        .timeout(settings.connectTimeout().toMillis(), TimeUnit.MILLISECONDS)
        .map(made -> adopt(made, System.nanoTime() - startNanos))
        .recover(
            cause -> {
              failures++;
              sockets.abortUnclaimed();
              attempt.onSuccess(HttpClientConnection::close);
              return Future.failedFuture(new FlightFailure(Reason.NO_CONNECTION, cause));
            });
  }

  /**
   * Resolves the first hop. Blocks. The system's resolver follows an uplink that came up late, and
   * Vert.x's would not.
   */
  private List<InetAddress> prepare() throws IOException, GeneralSecurityException {
    if (trust == null && isSecure()) {
      trust = new Trust(settings.egress().trust());
    }
    URI firstHop = Objects.requireNonNullElse(settings.proxy(), settings.endpoint());
    if (settings.proxy() != null && !"http".equalsIgnoreCase(firstHop.getScheme())) {
      throw new IOException("the proxy is not a plain HTTP proxy");
    }
    return List.of(InetAddress.getAllByName(firstHop.getHost()));
  }

  private Future<HttpClientConnection> connectToAny(List<InetAddress> found) {
    List<InetAddress> addresses = new ArrayList<>(found);
    Collections.rotate(addresses, -failures);
    int failuresBefore = failures;
    Future<HttpClientConnection> attempt = http.connect(options(addresses.get(0)));
    for (InetAddress next : addresses.subList(1, addresses.size())) {
      attempt =
          attempt.recover(
              cause ->
                  cause instanceof SocketException && failures == failuresBefore
                      ? http.connect(options(next))
                      : Future.failedFuture(cause));
    }
    return attempt;
  }

  private HttpConnectOptions options(InetAddress firstHop) {
    URI endpoint = settings.endpoint();
    int port = Urls.port(endpoint);
    HttpConnectOptions options =
        new HttpConnectOptions().setHost(endpoint.getHost()).setPort(port).setSsl(isSecure());
    if (isSecure()) {
      options.setSslOptions(
          new ClientSSLOptions()
              .setTrustOptions(trust)
              .setHostnameVerificationAlgorithm("HTTPS")
              .setSslHandshakeTimeout(settings.connectTimeout().toMillis())
              .setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS));
    }
    URI proxy = settings.proxy();
    if (proxy == null) {
      return options.setServer(
          SocketAddress.inetSocketAddress(new InetSocketAddress(firstHop, port)));
    }
    ProxyOptions tunnel = new ProxyOptions().setConnectTimeout(settings.connectTimeout());
    tunnel.setHost(firstHop.getHostAddress()).setPort(Urls.proxyPort(proxy));
    PasswordAuthentication login = Urls.login(proxy);
    if (login != null) {
      tunnel.setUsername(login.getUserName()).setPassword(new String(login.getPassword()));
    }
    return options.setProxyOptions(tunnel);
  }

  private FlightConnection adopt(HttpClientConnection made, long connectNanos) {
    Channel socket = sockets.claim(made.localAddress().port());
    if (socket == null) {
      throw new IllegalStateException("the server closed the connection at once");
    }
    FlightConnection connection =
        new FlightConnection(context.owner(), made, socket, settings, connectNanos, open::remove);
    open.add(connection);
    return connection;
  }

  private boolean isSecure() {
    return settings.endpoint().getScheme().equals("https");
  }

  /** Equal to its copies, so that Vert.x keeps one TLS context, whose sessions can be resumed. */
  private record Trust(TrustManagerFactory factory) implements TrustOptions {
    @Override
    public TrustOptions copy() {
      return this;
    }

    @Override
    public TrustManagerFactory getTrustManagerFactory(Vertx vertx) {
      return factory;
    }

    @Override
    public Function<String, TrustManager[]> trustManagerMapper(Vertx vertx) {
      return serverName -> factory.getTrustManagers();
    }
  }
}

package io.headwater.core.egress;

import com.google.common.primitives.Ints;
import io.headwater.core.uplink.UplinkMeter;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Reaches a destination with the system's CA certificates, through the system's proxy. */
public final class Egress {
  private static final List<String> SYSTEM_BUNDLES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem",
          "/etc/ssl/cert.pem");

  private final Map<String, String> environment;
  private final ThreadLocal<AtomicLong> receivedByThread = ThreadLocal.withInitial(AtomicLong::new);
  private final UplinkMeter meter;
  private @Nullable SSLSocketFactory sockets;

  /** The meter gets the bytes of every HTTPS {@link #connection}. Plain HTTP is not counted. */
  public Egress(Map<String, String> environment, UplinkMeter meter) {
    this.environment = environment;
    this.meter = meter;
  }

  public UplinkMeter meter() {
    return meter;
  }

  /** The HTTPS bytes, TLS included, that the calling thread has read since its last call. */
  public long takeReceivedBytes() {
    return receivedByThread.get().getAndSet(0);
  }

  /** An HTTP connection that is not yet connected, and follows no redirect. */
  public HttpURLConnection connection(URI url) throws IOException {
    URI proxy = proxyFor(url);
    Proxy via = Proxy.NO_PROXY;
    PasswordAuthentication login = null;
    if (proxy != null) {
      int port = Urls.proxyPort(proxy);
      via = new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(proxy.getHost(), port));
      login = Urls.login(proxy);
    }
    if (login != null) {
      // Java otherwise refuses to give a password to a proxy for a tunnel.
      System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
    }
    HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection(via);
    connection.setInstanceFollowRedirects(false);
    if (login != null) {
      connection.setAuthenticator(new ProxyLogin(login));
    }
    if (connection instanceof HttpsURLConnection secure) {
      secure.setSSLSocketFactory(sockets());
    }
    return connection;
  }

  /** Connects, through the proxy and with TLS where they apply, and hangs up. Blocks. */
  public void handshake(URI url, Duration timeout) throws IOException {
    HttpURLConnection connection = connection(url);
    connection.setConnectTimeout(Ints.saturatedCast(timeout.toMillis()));
    connection.setReadTimeout(connection.getConnectTimeout());
    try {
      connection.connect();
    } finally {
      connection.disconnect();
    }
  }

  /** The bytes of an answer's status line and headers. */
  public static long headBytesOf(HttpURLConnection connection) {
    long bytes = 2;
    for (int i = 0; connection.getHeaderField(i) != null; i++) {
      String name = connection.getHeaderFieldKey(i);
      bytes += (name == null ? 0 : name.length() + 2) + connection.getHeaderField(i).length() + 2;
    }
    return bytes;
  }

  /** The proxy for a URL, or null. Plain HTTP is only for loopback, and never uses a proxy. */
  public @Nullable URI proxyFor(URI url) throws IOException {
    String proxy = variable("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY");
    if (proxy.isEmpty() || !"https".equals(url.getScheme())) {
      return null;
    }
    String host = "." + String.valueOf(url.getHost()).toLowerCase(Locale.ROOT);
    for (String entry : variable("no_proxy", "NO_PROXY").split(",", -1)) {
      String domain = entry.strip().toLowerCase(Locale.ROOT).replaceFirst("^\\*?\\.", "");
      if (domain.equals("*") || (!domain.isEmpty() && host.endsWith("." + domain))) {
        return null;
      }
    }
    try {
      return Urls.parse(proxy, "http");
    } catch (URISyntaxException e) {
      // The exception's text would show the proxy's password.
      throw new IOException("https_proxy is not a URL: " + e.getReason());
    }
  }

  /** Trusts the system's CA certificates, or those that the environment names. */
  public TrustManagerFactory trust() throws IOException, GeneralSecurityException {
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(authorities());
    return trust;
  }

  private synchronized SSLSocketFactory sockets() throws IOException {
    if (sockets == null) {
      try {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust().getTrustManagers(), null);
        sockets = new MeteredTlsSockets(context.getSocketFactory(), meter, this::countReceived);
      } catch (GeneralSecurityException e) {
        throw new SSLException("the CA certificates cannot be read", new CertificateException(e));
      }
    }
    return sockets;
  }

  private void countReceived(long bytes) {
    meter.add(bytes);
    receivedByThread.get().addAndGet(bytes);
  }

  /** The CA certificates to trust. Null, for Java's own, if the system has no file of them. */
  private @Nullable KeyStore authorities() throws IOException, GeneralSecurityException {
    List<Path> files = authorityFiles();
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    CertificateFactory x509 = CertificateFactory.getInstance("X.509");
    for (Path file : files) {
      try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
        for (Certificate certificate : x509.generateCertificates(in)) {
          store.setCertificateEntry("ca-" + store.size(), certificate);
        }
      }
    }
    return files.isEmpty() ? null : store;
  }

  private List<Path> authorityFiles() throws IOException {
    List<Path> files = new ArrayList<>();
    if (!variable("SSL_CERT_FILE").isEmpty()) {
      files.add(Path.of(variable("SSL_CERT_FILE")));
    }
    String directory = variable("SSL_CERT_DIR");
    if (!directory.isEmpty() && Files.isDirectory(Path.of(directory))) {
      try (Stream<Path> listed = Files.list(Path.of(directory))) {
        listed
            .filter(file -> file.toString().matches(".*\\.(\\d+|pem|crt)"))
            .filter(Files::isRegularFile)
            .forEach(files::add);
      }
    }
    return files.isEmpty()
        ? SYSTEM_BUNDLES.stream().map(Path::of).filter(Files::isReadable).limit(1).toList()
        : files;
  }

  private String variable(String... names) {
    return Stream.of(names)
        .map(name -> environment.getOrDefault(name, "").strip())
        .filter(value -> !value.isEmpty())
        .findFirst()
        .orElse("");
  }

  private static final class ProxyLogin extends Authenticator {
    private final PasswordAuthentication login;

    ProxyLogin(PasswordAuthentication login) {
      this.login = login;
    }

    @Override
    protected @Nullable PasswordAuthentication getPasswordAuthentication() {
      return getRequestorType() == RequestorType.PROXY ? login : null;
    }
  }
}

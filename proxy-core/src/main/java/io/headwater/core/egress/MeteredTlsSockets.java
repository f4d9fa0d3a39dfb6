package io.headwater.core.egress;

import io.headwater.core.uplink.UplinkMeter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.ssl.SSLSocketFactory;

/**
 * Counts the bytes below TLS. It makes no unconnected socket, so {@code HttpsURLConnection}
 * connects a plain one, directly or through a tunnel, and has TLS put on top of it here.
 */
final class MeteredTlsSockets extends SSLSocketFactory {
  /** The size of a proxy's CONNECT and its answer, which pass before the socket is metered. */
  private static final int TUNNEL_BYTES = 220;

  private final SSLSocketFactory tls;
  private final UplinkMeter sent;
  private final UplinkMeter received;

  MeteredTlsSockets(SSLSocketFactory tls, UplinkMeter sent, UplinkMeter received) {
    this.tls = tls;
    this.sent = sent;
    this.received = received;
  }

  @Override
  public Socket createSocket(Socket plain, String host, int port, boolean autoClose)
      throws IOException {
    if (plain.getPort() != port) {
      sent.add(TUNNEL_BYTES);
    }
    return tls.createSocket(new MeteredSocket(plain, sent, received), host, port, autoClose);
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    return createSocket(new Socket(host, port), host, port, true);
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket(new Socket(host, port, local, localPort), host, port, true);
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    return createSocket(host.getHostAddress(), port);
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket(host.getHostAddress(), port, local, localPort);
  }

  @Override
  public String[] getDefaultCipherSuites() {
    return tls.getDefaultCipherSuites();
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return tls.getSupportedCipherSuites();
  }
}

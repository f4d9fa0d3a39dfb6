package io.headwater.core.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.testing.CountingProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import org.junit.jupiter.api.Test;

class CountingProxyTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @Test
  void countsStallsAndResetsATunnel() throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, LOOPBACK)) {
      String target = "127.0.0.1:" + listener.getLocalPort();
      String request = "CONNECT " + target + " HTTP/1.1\r\n\r\n";
      String answer = "HTTP/1.1 200 Connection established\r\n\r\n";
      try (CountingProxy proxy = new CountingProxy(URI.create("https://" + target));
          Socket client = new Socket(LOOPBACK, URI.create("//" + proxy.address()).getPort())) {
        write(client, request);
        assertThat(read(client, answer.length())).isEqualTo(answer);
        try (Socket server = listener.accept()) {
          write(server, "down");
          assertThat(read(client, 4)).isEqualTo("down");

          proxy.stall();
          write(client, "up");
          server.setSoTimeout(50);
          assertThatThrownBy(() -> read(server, 2)).isInstanceOf(SocketTimeoutException.class);
          server.setSoTimeout(0);
          proxy.resume();
          assertThat(read(server, 2)).isEqualTo("up");

          proxy.reset();
          assertThatThrownBy(() -> read(client, 1)).hasMessageContaining("reset");
          assertThat(proxy.connections())
              .containsExactly(
                  new CountingProxy.Connection(
                      target, request.length() + 2, answer.length() + 4, false));
        }
      }
    }
  }

  private static void write(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  private static String read(Socket socket, int length) throws IOException {
    return new String(socket.getInputStream().readNBytes(length), ISO_8859_1);
  }
}

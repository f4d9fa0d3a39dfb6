package io.headwater.core.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP proxy that leads only to the given loopback ports. It counts TCP's payload, so TLS and
 * CONNECT are included and the packets' headers are not. Any thread may call.
 */
public final class CountingProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  /** One connection so far. Up is from the client. The target is a host and a port. */
  public record Connection(String target, long bytesUp, long bytesDown, boolean isOpen) {}

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<String> allowed = ConcurrentHashMap.newKeySet();
  private final List<ServerSocket> listeners = new CopyOnWriteArrayList<>();
  private final List<Tunnel> tunnels = new CopyOnWriteArrayList<>();
  private final int port;
  private volatile CompletableFuture<Void> moving = CompletableFuture.completedFuture(null);
  private volatile @Nullable String login;

  public CountingProxy(URI... targets) {
    Stream.of(targets).map(URI::getAuthority).forEach(allowed::add);
    port = listen(null);
  }

  /** Its host and port. */
  public String address() {
    return "127.0.0.1:" + port;
  }

  /** The variables that send a process's https:// connections here, whatever it inherits. */
  public Map<String, String> environment() {
    Map<String, String> variables = new HashMap<>();
    Stream.of("https_proxy", "HTTPS_PROXY", "grpc_proxy")
        .forEach(name -> variables.put(name, "http://" + address()));
    Stream.of("no_proxy", "NO_PROXY", "no_grpc_proxy").forEach(name -> variables.put(name, ""));
    return variables;
  }

  /** A URL to use in place of the target's, for http:// or for a client in the test's process. */
  public URI relay(URI target) {
    return URI.create(target.getScheme() + "://127.0.0.1:" + listen(target.getAuthority()));
  }

  /** In the order of opening, with those that have closed. */
  public List<Connection> connections() {
    return tunnels.stream().map(Tunnel::counts).toList();
  }

  /** The targets that have been reached, once for each connection. */
  public List<String> targetsReached() {
    return tunnels.stream()
        .filter(tunnel -> tunnel.server.isConnected())
        .map(tunnel -> tunnel.target)
        .toList();
  }

  public long bytesUp() {
    return tunnels.stream().mapToLong(tunnel -> tunnel.up.get()).sum();
  }

  public long bytesDown() {
    return tunnels.stream().mapToLong(tunnel -> tunnel.down.get()).sum();
  }

  /** Both directions. */
  public long bytes() {
    return bytesUp() + bytesDown();
  }

  public void requireLogin(String userAndPassword) {
    login = "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(UTF_8));
  }

  /** Answers 403 to a CONNECT to this target. */
  public void forbid(URI target) {
    allowed.remove(target.getAuthority());
  }

  /** No connection, old or new, moves a byte until {@link #resume}. Nothing is lost. */
  public synchronized void stall() {
    if (moving.isDone()) {
      moving = new CompletableFuture<>();
    }
  }

  public synchronized void resume() {
    moving.complete(null);
  }

  /** Resets both sides of the connections that are open now. */
  public void reset() {
    tunnels.forEach(Tunnel::reset);
  }

  @Override
  public void close() {
    listeners.forEach(CountingProxy::closeQuietly);
    reset();
    resume();
    threads.shutdown();
  }

  /** With no target, each client names its own with CONNECT. */
  private int listen(@Nullable String target) {
    try {
      ServerSocket listener = new ServerSocket(0, 1000, LOOPBACK);
      listeners.add(listener);
      threads.execute(() -> accept(listener, target));
      return listener.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept(ServerSocket listener, @Nullable String target) {
    try {
      while (true) {
        Tunnel tunnel = new Tunnel(listener.accept());
        tunnels.add(tunnel);
        threads.execute(() -> tunnel.run(target));
      }
    } catch (IOException closed) {
      // The proxy has been closed.
    }
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException ignored) {
      // It is of no more use either way.
    }
  }

  private final class Tunnel {
    private final Socket client;
    private final Socket server = new Socket();
    private final AtomicLong up = new AtomicLong();
    private final AtomicLong down = new AtomicLong();
    private final AtomicInteger openDirections = new AtomicInteger(2);
    private volatile String target = "";

    Tunnel(Socket client) {
      this.client = client;
    }

    Connection counts() {
      return new Connection(target, up.get(), down.get(), !client.isClosed());
    }

    void run(@Nullable String fixedTarget) {
      try {
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        if (fixedTarget != null) {
          target = fixedTarget;
          connect();
        } else if (!answerConnect()) {
          close();
          return;
        }
        threads.execute(() -> copy(server, client, down));
        copy(client, server, up);
      } catch (IOException e) {
        reset();
      }
    }

    /** Whether the tunnel is open. */
    private boolean answerConnect() throws IOException {
      String head = readHead();
      moving.join();
      target = head.split(" ", 3)[1];
      String status = "200 Connection established";
      if (login != null && !head.contains(login + "\r\n")) {
        status = "407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm=\"site\"";
      } else if (!allowed.contains(target)) {
        status = "403 Forbidden";
      } else {
        try {
          connect();
        } catch (IOException unreachable) {
          status = "502 Bad Gateway";
        }
      }
      String ending = server.isConnected() ? "" : "Content-Length: 0\r\nConnection: close\r\n";
      byte[] answer = ("HTTP/1.1 " + status + "\r\n" + ending + "\r\n").getBytes(ISO_8859_1);
      down.addAndGet(answer.length);
      client.getOutputStream().write(answer);
      return server.isConnected();
    }

    private String readHead() throws IOException {
      StringBuilder head = new StringBuilder();
      while (head.indexOf("\r\n\r\n") < 0) {
        int next = client.getInputStream().read();
        if (next < 0) {
          throw new EOFException();
        }
        up.incrementAndGet();
        head.append((char) next);
      }
      return head.toString();
    }

    private void connect() throws IOException {
      server.connect(new InetSocketAddress(LOOPBACK, URI.create("//" + target).getPort()));
    }

    private void copy(Socket from, Socket to, AtomicLong count) {
      try {
        InputStream in = from.getInputStream();
        byte[] chunk = new byte[1 << 16];
        for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
          moving.join();
          // Counted first, so that whoever sees the bytes arrive also sees the count.
          count.addAndGet(to.isClosed() ? 0 : length);
          to.getOutputStream().write(chunk, 0, length);
        }
        moving.join();
        to.shutdownOutput();
        if (openDirections.decrementAndGet() == 0) {
          close();
        }
      } catch (IOException e) {
        reset();
      }
    }

    void reset() {
      for (Socket socket : List.of(client, server)) {
        closeQuietly(
            () -> {
              socket.setSoLinger(true, 0);
              socket.close();
            });
      }
    }

    private void close() {
      closeQuietly(client);
      closeQuietly(server);
    }
  }
}

package io.headwater.core.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetSocket;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PacedTransportTest {
  private static final int BATCH = 8;
  private static final int FLOOD = 200;

  @Test
  void aFloodWaitsInTheBacklogWhileItsListenerIsBusy() throws Exception {
    Vertx vertx = Vertx.builder().withTransport(new PacedTransport(BATCH)).build();
    CompletableFuture<Void> free = new CompletableFuture<>();
    AtomicInteger seen = new AtomicInteger();
    List<Socket> flood = new ArrayList<>();
    try {
      int busy = listen(vertx, socket -> free.thenRun(seen::incrementAndGet).join());
      int other = listen(vertx, NetSocket::close);
      connectAndAwaitClose(other);
      long before = descriptors();

      for (int n = 0; n < FLOOD; n++) {
        flood.add(new Socket(InetAddress.getLoopbackAddress(), busy));
      }
      // One thread accepts for both, so by the end it has had its chances at the whole flood.
      for (int n = 0; n < FLOOD / BATCH; n++) {
        connectAndAwaitClose(other);
      }

      assertThat(descriptors() - before - FLOOD).isLessThan(3 * BATCH);
      free.complete(null);
      await().until(() -> seen.get() == FLOOD);
    } finally {
      free.complete(null);
      for (Socket socket : flood) {
        socket.close();
      }
      vertx.close().await();
    }
  }

  /** On an event loop of its own. */
  private static int listen(Vertx vertx, Handler<NetSocket> handler) {
    NetServer server = vertx.createNetServer().connectHandler(handler);
    vertx.deployVerticle(context -> server.listen(0, "127.0.0.1")).await();
    return server.actualPort();
  }

  private static void connectAndAwaitClose(int port) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  private static long descriptors() {
    return new File("/proc/self/fd").list().length;
  }
}

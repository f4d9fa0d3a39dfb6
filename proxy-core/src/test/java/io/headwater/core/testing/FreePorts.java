package io.headwater.core.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Finds loopback ports for servers that stop and come back on the same port. */
public final class FreePorts {
  /** Below the range that the system gives to clients, so that none takes one during a restart. */
  private static final AtomicInteger NEXT =
      new AtomicInteger(10_000 + new Random().nextInt(20_000));

  private FreePorts() {}

  public static int next() {
    while (true) {
      try (ServerSocket socket =
          new ServerSocket(NEXT.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException busy) {
        // The next one, then.
      }
    }
  }
}

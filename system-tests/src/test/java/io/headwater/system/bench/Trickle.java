package io.headwater.system.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.model.Protocol;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Connections that begin a valid first message, and send it at a byte a second. */
final class Trickle {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  private Trickle() {}

  private record Slow(
      Protocol protocol, SocketChannel channel, ByteBuffer bytes, long sinceNanos) {}

  /** Returns how many milliseconds they lasted. One that outlasts the timeout counts as that. */
  static Map<Protocol, LongSummaryStatistics> run(
      GatewayProcess gateway, int connections, Duration timeout) throws IOException {
    List<Slow> open = new ArrayList<>();
    for (int n = 0; n < connections; n++) {
      Protocol protocol = Protocol.BUILT_IN.get(n % Protocol.BUILT_IN.size());
      SocketChannel channel =
          SocketChannel.open(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), gateway.port(protocol)));
      channel.configureBlocking(false);
      open.add(
          new Slow(
              protocol,
              channel,
              ByteBuffer.wrap(opening(protocol).getBytes(ISO_8859_1)),
              System.nanoTime()));
    }
    Map<Protocol, LongSummaryStatistics> lives = new LinkedHashMap<>();
    while (!open.isEmpty()) {
      for (Iterator<Slow> each = open.iterator(); each.hasNext(); ) {
        Slow slow = each.next();
        long ageNanos = System.nanoTime() - slow.sinceNanos();
        if (!goesOn(slow, ageNanos) || ageNanos > timeout.toNanos()) {
          lives
              .computeIfAbsent(slow.protocol(), unused -> new LongSummaryStatistics())
              .accept(TimeUnit.NANOSECONDS.toMillis(ageNanos));
          slow.channel().close();
          each.remove();
        }
      }
      LockSupport.parkNanos(SECOND / 10);
    }
    return lives;
  }

  private static boolean goesOn(Slow slow, long ageNanos) {
    try {
      slow.channel().write(slow.bytes().limit((int) (1 + ageNanos / SECOND)));
      return slow.channel().read(ByteBuffer.allocate(256)) >= 0;
    } catch (IOException reset) {
      return false;
    }
  }

  private static String opening(Protocol protocol) {
    String head =
        switch (protocol.label()) {
          case "mqtt" -> "\020\177\0\4MQTT\4\2\0\0\0\163";
          case "http" -> "POST /ingest/";
          case "kafka" -> "\0\0\1\0\0\3\0\1\0\0\0\1\0\177";
          case "grpc" -> "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\170\4\0\0\0\0\0";
          default -> throw new IllegalArgumentException("no opening for " + protocol);
        };
    return head + "a".repeat(100);
  }
}

package io.headwater.system.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Sizes;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;

/** One MQTT 3.1.1 connection that keeps QoS 1 messages in flight, at little cost to the machine. */
final class MqttLoad implements AutoCloseable {
  static final String COLUMNS =
      "device STRING, n BIGINT, celsius DOUBLE, humidity INT, note STRING";

  /** A clean session, no keep-alive, and a client id of the broker's choice. */
  static final byte[] CONNECT = {0x10, 12, 0, 4, 'M', 'Q', 'T', 'T', 4, 2, 0, 0, 0, 0};

  private static final int PAYLOAD_BYTES = 200;
  private static final int CONNACK = 0x20020000;
  private static final int PUBACK = 0x4002;

  private final Socket socket;
  private final DataInputStream in;
  private final DataOutputStream out;
  private final byte[] topic;
  private final List<byte[]> payloads;
  private long sent;
  private long acknowledged;

  MqttLoad(int port, String topic) throws IOException {
    this.topic = topic.getBytes(UTF_8);
    Random random = new Random(1);
    payloads = IntStream.range(0, 20_000).mapToObj(n -> payload(n, random)).toList();
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(60_000);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), 64 * Sizes.KB));
    out.write(CONNECT);
    out.flush();
    assertThat(in.readInt()).isEqualTo(CONNACK);
  }

  /** Returns the acks a second, once the last has come. */
  double run(int inFlight, Duration duration) throws IOException {
    long before = acknowledged;
    long startNanos = System.nanoTime();
    while (System.nanoTime() - startNanos < duration.toNanos()) {
      while (sent - acknowledged < inFlight) {
        publish();
      }
      out.flush();
      do {
        readAck();
      } while (in.available() >= Integer.BYTES);
    }
    while (acknowledged < sent) {
      readAck();
    }
    return (acknowledged - before) * 1e9 / (System.nanoTime() - startNanos);
  }

  long acknowledged() {
    return acknowledged;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private void publish() throws IOException {
    int length = 2 + topic.length + 2 + PAYLOAD_BYTES;
    out.write(new byte[] {0x32, (byte) (length | 0x80), (byte) (length >> 7)});
    out.writeShort(topic.length);
    out.write(topic);
    out.writeShort(packetId(sent));
    out.write(payloads.get((int) (sent++ % payloads.size())));
  }

  private void readAck() throws IOException {
    if (in.readInt() != (PUBACK << 16 | packetId(acknowledged++))) {
      throw new IOException("expected the PUBACK of message " + acknowledged);
    }
  }

  private static int packetId(long message) {
    return (int) (message % 65_535) + 1;
  }

  private static byte[] payload(int n, Random random) {
    String start =
        String.format(
            Locale.ROOT,
            "{\"device\":\"sensor-%d\",\"n\":%d,\"celsius\":%.2f,\"humidity\":%d,\"note\":\"%x",
            random.nextInt(500),
            n,
            15 + 10 * random.nextDouble(),
            random.nextInt(100),
            random.nextLong());
    return (start + " ".repeat(PAYLOAD_BYTES - start.length() - 2) + "\"}").getBytes(UTF_8);
  }
}

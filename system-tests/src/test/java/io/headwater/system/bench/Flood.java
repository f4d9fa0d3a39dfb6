package io.headwater.system.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.disk.ByteWriter;
import io.headwater.core.model.Protocol;
import io.headwater.core.text.Sizes;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.MqttBytes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A sender that writes as fast as its socket lets it, with no regard for acks, until it is cut off.
 */
final class Flood implements Runnable {
  private final Socket socket;
  private final byte[] burst;
  private final AtomicLong sentBytes = new AtomicLong();

  Flood(Protocol protocol, GatewayProcess gateway, String table, int payloadBytes)
      throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), gateway.port(protocol));
    byte[] payload = ("{\"note\":\"" + "x".repeat(payloadBytes - 11) + "\"}").getBytes(UTF_8);
    ByteWriter messages = new ByteWriter(payloadBytes);
    while (messages.size() < 32 * Sizes.KB) {
      if (protocol.equals(Protocol.MQTT)) {
        messages
            .raw(new byte[] {0x30})
            .varint(2L + table.length() + payload.length)
            .raw(new byte[] {0})
            .text(table);
      } else {
        messages.raw(
            ("POST /ingest/"
                    + table
                    + " HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: "
                    + payload.length
                    + "\r\n\r\n")
                .getBytes(UTF_8));
      }
      messages.raw(payload);
    }
    burst = messages.toArray();
    if (protocol.equals(Protocol.MQTT)) {
      socket.getOutputStream().write(MqttBytes.CONNECT);
      assertThat(socket.getInputStream().readNBytes(4)).containsExactly(0x20, 2, 0, 0);
    }
  }

  long sentBytes() {
    return sentBytes.get();
  }

  @Override
  public void run() {
    try (socket) {
      while (true) {
        socket.getOutputStream().write(burst);
        sentBytes.addAndGet(burst.length);
      }
    } catch (IOException cutOff) {
      // The gateway is gone, which is how a flood ends.
    }
  }
}

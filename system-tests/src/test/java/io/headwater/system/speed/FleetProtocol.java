package io.headwater.system.speed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.system.rig.MqttBytes;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;

/** What one connection of a {@link Fleet} says, and how it reads the answers. */
interface FleetProtocol {
  /** Runs while the socket still blocks. */
  default void greet(Socket socket) throws IOException {}

  void send(byte[] json, ByteBuffer out);

  /** Consumes the whole answers, and counts them. Throws at any that is not a success. */
  int acknowledged(ByteBuffer in) throws IOException;

  /** MQTT 3.1.1 at QoS 1. */
  final class Mqtt implements FleetProtocol {
    private static final int CONNACK = 0x20020000;
    private static final int PUBACK = 0x40020000;

    private final byte[] topic;
    private int lastSent;
    private int lastAcknowledged;

    Mqtt(String topic) {
      this.topic = topic.getBytes(UTF_8);
    }

    @Override
    public void greet(Socket socket) throws IOException {
      socket.getOutputStream().write(MqttBytes.CONNECT);
      assertThat(new DataInputStream(socket.getInputStream()).readInt()).isEqualTo(CONNACK);
    }

    @Override
    public void send(byte[] json, ByteBuffer out) {
      int length = 2 + topic.length + 2 + json.length;
      lastSent = idAfter(lastSent);
      out.put((byte) 0x32).put((byte) (length | 0x80)).put((byte) (length >> 7));
      out.putShort((short) topic.length).put(topic).putShort((short) lastSent).put(json);
    }

    @Override
    public int acknowledged(ByteBuffer in) throws IOException {
      int count = in.remaining() / Integer.BYTES;
      for (int i = 0; i < count; i++) {
        lastAcknowledged = idAfter(lastAcknowledged);
        if (in.getInt() != (PUBACK | lastAcknowledged)) {
          throw new IOException("expected the PUBACK of packet " + lastAcknowledged);
        }
      }
      return count;
    }

    private static int idAfter(int id) {
      return id % 65_535 + 1;
    }
  }

  /** One request at a time, answered with a JSON object. */
  final class Http implements FleetProtocol {
    private static final ByteBuffer SUCCESS = ByteBuffer.wrap("HTTP/1.1 200".getBytes(UTF_8));

    private final byte[] head;

    Http(String source) {
      head =
          ("POST /ingest/%s HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
                  + "Content-Length: ")
              .formatted(source)
              .getBytes(UTF_8);
    }

    @Override
    public void send(byte[] json, ByteBuffer out) {
      out.put(head).put((json.length + "\r\n\r\n").getBytes(UTF_8)).put(json);
    }

    @Override
    public int acknowledged(ByteBuffer in) throws IOException {
      if (in.remaining() < SUCCESS.capacity()) {
        return 0;
      }
      if (!in.slice(in.position(), SUCCESS.capacity()).equals(SUCCESS)) {
        throw new IOException("refused: " + UTF_8.decode(in));
      }
      if (in.get(in.limit() - 1) != '}' && in.get(in.limit() - 2) != '}') {
        return 0;
      }
      in.position(in.limit());
      return 1;
    }
  }
}

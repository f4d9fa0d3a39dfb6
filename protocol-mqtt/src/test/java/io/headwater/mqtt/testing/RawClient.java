package io.headwater.mqtt.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.mqtt.message.puback.PUBACK;
import com.hivemq.mqtt.message.pubcomp.PUBCOMP;
import com.hivemq.mqtt.message.pubrec.PUBREC;
import io.headwater.core.testing.TestGateway;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** An MQTT client on a bare socket, for what real clients hide or never do. */
public final class RawClient implements AutoCloseable {
  public static final int PUBACK = 0x40;
  static final int PUBREC = 0x50;
  static final int PUBCOMP = 0x70;
  public static final int RETAIN = 0x01;
  public static final int DUP = 0x08;

  private final Socket socket;
  private final DataInputStream in;
  private final int version;
  private boolean sessionPresent;

  /** A packet from the broker. */
  public record Packet(int header, byte[] body) {
    public int id() {
      return ByteBuffer.wrap(body).getChar();
    }

    /** An ack's reason code. */
    public int code() {
      return body.length > 2 ? body[2] & 0xFF : 0;
    }
  }

  public RawClient(int port, int version) throws IOException {
    this(new Socket("127.0.0.1", port), version);
  }

  public RawClient(Socket socket, int version) throws IOException {
    this.socket = socket;
    this.version = version;
    socket.setTcpNoDelay(true);
    socket.setSoTimeout((int) TestGateway.TIMEOUT.toMillis());
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  public void connect(ConnectBuilder connect) throws IOException {
    send(connect.bytes());
    expectConnack();
  }

  public void expectConnack() throws IOException {
    Packet answer = expect(0x20);
    assertThat(answer.body()[1]).isZero();
    sessionPresent = answer.body()[0] == 1;
  }

  /** Expects a CONNACK with this code, and the end of the connection. */
  public void expectRefusal(int code) throws IOException {
    assertThat(expect(0x20).body()[1] & 0xFF).isEqualTo(code);
    expectEnd();
  }

  public boolean sessionPresent() {
    return sessionPresent;
  }

  /** Sends the packets in one write. */
  public void send(byte[]... packets) throws IOException {
    PacketWriter all = new PacketWriter();
    Arrays.stream(packets).forEach(all::raw);
    socket.getOutputStream().write(all.bytes());
  }

  public byte[] message(String topic, int qos, int id, String payload) {
    return message(topic, qos, id, payload, 0, new PacketWriter());
  }

  public byte[] message(
      String topic, int qos, int id, String payload, int flags, PacketWriter properties) {
    PacketWriter body = new PacketWriter().text(topic);
    if (qos > 0) {
      body.u16(id);
    }
    return body.properties(version, properties)
        .raw(payload.getBytes(UTF_8))
        .packet(0x30 | qos << 1 | flags);
  }

  public void publish(String topic, int qos, int id, String payload) throws IOException {
    send(message(topic, qos, id, payload));
  }

  public void release(int id) throws IOException {
    send(new PacketWriter().u16(id).packet(0x62));
    assertThat(expect(PUBCOMP).id()).isEqualTo(id);
  }

  public byte[] subscription(String filter, int qos) {
    return new PacketWriter()
        .u16(1)
        .properties(version, new PacketWriter())
        .text(filter)
        .u8(qos)
        .packet(0x82);
  }

  /** Subscribes, and returns the SUBACK's code. */
  public int subscribe(String filter, int qos) throws IOException {
    send(subscription(filter, qos));
    byte[] body = expect(0x90).body();
    return body[body.length - 1] & 0xFF;
  }

  public void disconnect() throws IOException {
    send(new PacketWriter().packet(0xE0));
    expectEnd();
  }

  /** Shows that the broker has read all that was sent, and has nothing to say about it yet. */
  public void expectNothing() throws IOException {
    for (int round = 0; round < 2; round++) {
      send(new PacketWriter().packet(0xC0));
      expect(0xD0);
    }
  }

  public void expectAck(int qos, int id) throws IOException {
    Packet ack = expect(qos == 1 ? PUBACK : PUBREC);
    assertThat(List.of(ack.id(), ack.code())).containsExactly(id, 0);
  }

  /** Reads a PUBLISH without properties, acknowledges QoS 1, and returns the payload. */
  public String receive() throws IOException {
    return accept(read());
  }

  /** Acknowledges a PUBLISH that was read, and returns its payload. */
  public String accept(Packet packet) throws IOException {
    assertThat(packet.header() >> 4).isEqualTo(3);
    int at = 2 + packet.id();
    if ((packet.header() & 0x06) != 0) {
      send(new PacketWriter().u8(packet.body()[at]).u8(packet.body()[at + 1]).packet(PUBACK));
      at += 2;
    }
    at += version == 5 ? 1 + packet.body()[at] : 0;
    return new String(packet.body(), at, packet.body().length - at, UTF_8);
  }

  /** Takes all the messages that wait for this client, and counts them. */
  public int countUntilQuiet() throws IOException {
    int count = 0;
    for (int quietRounds = 0; quietRounds < 5; quietRounds++) {
      send(new PacketWriter().packet(0xC0));
      for (Packet packet = read(); packet.header() != 0xD0; packet = read()) {
        accept(packet);
        count++;
        quietRounds = 0;
      }
    }
    return count;
  }

  /** Expects the end of the connection, and in version 5 this reason code before it. */
  public void expectDisconnect(int code) throws IOException {
    if (version == 5) {
      assertThat(expect(0xE0).body()[0] & 0xFF).isEqualTo(code);
    }
    expectEnd();
  }

  public void expectEnd() throws IOException {
    assertThat(in.read()).as("the end of the stream").isEqualTo(-1);
    close();
  }

  /** Reads whatever comes, until the broker ends the connection. */
  public void skipToEnd() throws IOException {
    in.transferTo(OutputStream.nullOutputStream());
  }

  public Packet expect(int header) throws IOException {
    Packet packet = read();
    assertThat(packet.header()).as("the packet's first byte").isEqualTo(header);
    return packet;
  }

  public Packet read() throws IOException {
    int header = in.readUnsignedByte();
    int length = 0;
    for (int shift = 0, digit = 0x80; digit >= 0x80; shift += 7) {
      digit = in.readUnsignedByte();
      length |= (digit & 0x7F) << shift;
    }
    return new Packet(header, in.readNBytes(length));
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}

package io.headwater.grpc.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.testing.TestGateway;
import io.headwater.grpc.zerobus.RawCall;
import io.vertx.core.buffer.Buffer;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** An HTTP/2 client that writes and reads single frames, for what a real client hides. */
final class RawHttp2 implements AutoCloseable {
  static final int DATA = 0;
  static final int HEADERS = 1;
  static final int RST_STREAM = 3;
  static final int SETTINGS = 4;
  static final int PING = 6;
  static final int GOAWAY = 7;
  static final int WINDOW_UPDATE = 8;

  private static final int END_HEADERS = 4;
  private static final int INITIAL_WINDOW_SIZE = 4;
  private static final int MAX_FRAME_BYTES = 16_384;

  private final Socket socket;
  private final DataInputStream in;

  record Frame(int type, int stream, Buffer payload) {}

  /** Sends the preface, with this window for each stream's replies. It acknowledges nothing. */
  RawHttp2(int port, int replyWindow) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout((int) TestGateway.TIMEOUT.toMillis());
    socket.setTcpNoDelay(true);
    in = new DataInputStream(socket.getInputStream());
    socket.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(ISO_8859_1));
    write(
        SETTINGS,
        0,
        0,
        Buffer.buffer().appendUnsignedShort(INITIAL_WINDOW_SIZE).appendInt(replyWindow));
  }

  /** The names and values come in turns, and each is under 128 bytes. */
  void writeHeaders(int stream, String... fields) throws IOException {
    Buffer block = Buffer.buffer();
    for (int i = 0; i < fields.length; i++) {
      if (i % 2 == 0) {
        block.appendByte((byte) 0);
      }
      block.appendByte((byte) fields[i].length()).appendString(fields[i]);
    }
    write(HEADERS, END_HEADERS, stream, block);
  }

  void writeMessage(int stream, ProtoWriter message) throws IOException {
    Buffer all = RawCall.prefix(0, message.size()).appendBytes(message.toByteArray());
    for (int at = 0; at < all.length(); at += MAX_FRAME_BYTES) {
      write(DATA, 0, stream, all.slice(at, Math.min(all.length(), at + MAX_FRAME_BYTES)));
    }
  }

  void write(int type, int flags, int stream, Buffer payload) throws IOException {
    Buffer frame = Buffer.buffer().appendMedium(payload.length());
    frame.appendByte((byte) type).appendByte((byte) flags).appendInt(stream).appendBuffer(payload);
    socket.getOutputStream().write(frame.getBytes());
  }

  /** Reads on to the next such frame. */
  Frame await(int type, int stream) throws IOException {
    List<Frame> frames = readThrough(type, stream);
    return frames.get(frames.size() - 1);
  }

  /** Returns all frames up to and including the next such frame. */
  List<Frame> readThrough(int type, int stream) throws IOException {
    List<Frame> frames = new ArrayList<>();
    Frame frame;
    do {
      frame = read();
      frames.add(frame);
    } while (frame.type() != type || frame.stream() != stream);
    return frames;
  }

  /** Sends a ping, and returns the frames up to its answer. */
  List<Frame> ping() throws IOException {
    write(PING, 0, 0, Buffer.buffer(new byte[Long.BYTES]));
    return readThrough(PING, 0);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private Frame read() throws IOException {
    int lengthAndType = in.readInt();
    in.readByte();
    int stream = in.readInt();
    return new Frame(
        lengthAndType & 0xFF, stream, Buffer.buffer(in.readNBytes(lengthAndType >>> Byte.SIZE)));
  }
}

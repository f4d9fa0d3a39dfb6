package io.headwater.mqtt.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.testing.TestGateway;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;

/** A socket whose streams go through WebSocket frames, one for each write. */
public final class WebSocketClient extends Socket {
  public static final int BINARY = 0x82;
  public static final String UPGRADE =
      "GET /mqtt HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
          + "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: mqtt\r\n"
          + "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

  private final DataInputStream frames;
  private final int firstByte;
  private final boolean masked;
  private InputStream payload = InputStream.nullInputStream();

  public WebSocketClient(int port) throws IOException {
    this(port, UPGRADE, BINARY, true);
  }

  /** Throws if the upgrade is refused. */
  public WebSocketClient(int port, String upgrade, int firstByte, boolean masked)
      throws IOException {
    super("127.0.0.1", port);
    this.firstByte = firstByte;
    this.masked = masked;
    setSoTimeout((int) TestGateway.TIMEOUT.toMillis());
    frames = new DataInputStream(new BufferedInputStream(super.getInputStream()));
    super.getOutputStream().write(upgrade.getBytes(UTF_8));
    StringBuilder answer = new StringBuilder();
    while (answer.indexOf("\r\n\r\n") < 0) {
      answer.append((char) frames.readUnsignedByte());
    }
    if (answer.indexOf(" 101 ") < 0) {
      close();
      throw new EOFException(answer.toString());
    }
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    OutputStream socket = super.getOutputStream();
    return new OutputStream() {
      @Override
      public void write(int one) {
        throw new UnsupportedOperationException();
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        int mask = masked ? 0x80 : 0;
        PacketWriter frame = new PacketWriter().u8(firstByte);
        if (length < 126) {
          frame.u8(mask | length);
        } else if (length <= 0xFFFF) {
          frame.u8(mask | 126).u16(length);
        } else {
          frame.u8(mask | 127).u32(0).u32(length);
        }
        byte[] data = new ByteArrayInputStream(bytes, offset, length).readAllBytes();
        socket.write(frame.raw(new byte[masked ? 4 : 0]).raw(data).bytes());
      }
    };
  }

  @Override
  public InputStream getInputStream() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        while (payload.available() == 0) {
          int opcode = frames.read();
          if (opcode < 0 || opcode == 0x88) {
            return -1;
          }
          int length = frames.readUnsignedByte();
          payload =
              new ByteArrayInputStream(
                  frames.readNBytes(length == 126 ? frames.readUnsignedShort() : length));
        }
        return payload.read();
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int one = read();
        into[offset] = (byte) one;
        return one < 0 ? -1 : 1;
      }
    };
  }
}

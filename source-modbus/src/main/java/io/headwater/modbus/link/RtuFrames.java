package io.headwater.modbus.link;

import com.digitalpetri.modbus.Crc16;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One RTU request, and the search for its unit's replies among the bytes that follow it. */
final class RtuFrames {
  /** The unit's id and the checksum. */
  static final int OVERHEAD_BYTES = 3;

  private static final int CRC_BYTES = 2;
  private static final int MAX_FRAME_BYTES = OVERHEAD_BYTES + Pdus.REPLY_HEAD_BYTES + 255;
  private static final int EXCEPTION_FLAG = 0x80;

  private final byte[] request;
  private final byte[] received = new byte[2 * MAX_FRAME_BYTES];
  private int length;

  RtuFrames(int unit, byte[] pdu) {
    request = new byte[OVERHEAD_BYTES + pdu.length];
    ByteBuffer.wrap(request)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put((byte) unit)
        .put(pdu)
        .putShort((short) crc(request, 0, request.length - CRC_BYTES));
  }

  static boolean isException(byte[] pdu) {
    return (pdu[0] & EXCEPTION_FLAG) != 0;
  }

  byte[] request() {
    return request;
  }

  /** Reads more from the port, and returns how much. Only the latest noise is kept. */
  int readFrom(SerialDevice port, boolean waits) throws IOException {
    discard(Math.max(0, length - MAX_FRAME_BYTES));
    int read = waits || port.hasInput() ? port.read(received, length) : 0;
    length += read;
    return read;
  }

  /**
   * The PDU of the next whole reply by the request's unit to its function, or null. This skips
   * noise, other units' replies, and the echo that some adapters give.
   *
   * <p>Some echoes have a reply's form and checksum: as they are, less a last byte of zero, or with
   * a stray zero after them. So bytes that begin as the request does wait for the rest of it.
   *
   * @param isLast whether no more bytes will be read
   */
  byte @Nullable [] nextReply(boolean isLast) {
    for (int start = 0; start + OVERHEAD_BYTES + Pdus.REPLY_HEAD_BYTES <= length; start++) {
      int compared = Math.min(request.length, length - start);
      boolean mayBeEcho =
          Arrays.equals(received, start, start + compared, request, 0, compared)
              && (compared == request.length || !isLast);
      int end = mayBeEcho ? -1 : endOfReplyAt(start);
      if (end > 0) {
        byte[] pdu = Arrays.copyOfRange(received, start + 1, end - CRC_BYTES);
        discard(end);
        return pdu;
      }
    }
    return null;
  }

  /** Returns -1 if no whole reply starts there. */
  private int endOfReplyAt(int start) {
    int function = received[start + 1] & 0xFF;
    if (received[start] != request[0] || (function & ~EXCEPTION_FLAG) != request[1]) {
      return -1;
    }
    int dataBytes = function == request[1] ? received[start + 2] & 0xFF : 0;
    int end = start + OVERHEAD_BYTES + Pdus.REPLY_HEAD_BYTES + dataBytes;
    // The checksum of a frame that includes its own is zero.
    return end <= length && crc(received, start, end) == 0 ? end : -1;
  }

  private void discard(int bytes) {
    length -= bytes;
    System.arraycopy(received, bytes, received, 0, length);
  }

  private static int crc(byte[] bytes, int start, int end) {
    Crc16 crc = new Crc16();
    crc.update(ByteBuffer.wrap(bytes, start, end - start).slice());
    return crc.getValue();
  }
}

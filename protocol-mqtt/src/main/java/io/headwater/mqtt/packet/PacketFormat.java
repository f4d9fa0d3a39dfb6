package io.headwater.mqtt.packet;

import io.headwater.core.text.Sizes;
import io.netty.buffer.ByteBuf;

/** The parts of MQTT's byte layout that the broker and the bridge read or write themselves. */
public final class PacketFormat {
  static final int CONNECT = 1;
  public static final int CONNACK = 2;
  public static final int PUBLISH = 3;

  /** The bound on a PUBLISH without its payload, and on any other packet. */
  public static final int MAX_CONTROL_BYTES = 128 * Sizes.KB;

  /** The first byte that a TLS client sends. */
  public static final int TLS_HANDSHAKE = 0x16;

  /** From {@link #blockEnd}: the buffer ends inside the length. */
  public static final int INCOMPLETE = -1;

  /** From {@link #blockEnd}: the length has more than four bytes. */
  public static final int MALFORMED = -2;

  // A reply is four bytes: its type, the length 2, and the packet id.
  private static final int PUBACK = 0x4002_0000;
  private static final int PUBREC = 0x5002_0000;
  private static final int PUBCOMP = 0x7002_0000;
  private static final int MAX_LENGTH_BYTES = 4;

  private PacketFormat() {}

  public static int type(int header) {
    return header >> 4;
  }

  public static int qos(int header) {
    return (header >> 1) & 3;
  }

  /**
   * The index after a block that has a variable-length integer in front: a packet's body, or a list
   * of properties. The block itself need not have arrived.
   */
  public static int blockEnd(ByteBuf bytes, int lengthAt) {
    int length = 0;
    for (int index = 0; index < MAX_LENGTH_BYTES; index++) {
      if (lengthAt + index >= bytes.writerIndex()) {
        return INCOMPLETE;
      }
      byte digit = bytes.getByte(lengthAt + index);
      length |= (digit & 0x7F) << (7 * index);
      if (digit >= 0) {
        return lengthAt + index + 1 + length;
      }
    }
    return MALFORMED;
  }

  /** The index of the first byte of a block that has a variable-length integer in front. */
  public static int blockStart(ByteBuf bytes, int lengthAt) {
    int last = lengthAt;
    while (bytes.getByte(last) < 0) {
      last++;
    }
    return last + 1;
  }

  /** The PUBACK or PUBREC for a PUBLISH. Success is the same four bytes in every version. */
  public static int ack(int qos, int packetId) {
    return (qos == 1 ? PUBACK : PUBREC) | packetId;
  }

  public static int pubcomp(int packetId) {
    return PUBCOMP | packetId;
  }
}

package io.headwater.mqtt.hivemq;

import io.headwater.mqtt.packet.PacketFormat;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * A CONNECT's bytes, read as far as they make sense before HiveMQ judges them: for the client id,
 * the mark of a bridge, and the {@link PacketRepairs repairs} that Mosquitto's senders need.
 */
public final class RawConnect {
  private static final String NAME = "MQTT";
  private static final String NAME_3_1 = "MQIsdp";
  private static final int LEVEL_3_1_1 = 4;
  private static final int LEVEL_5 = 5;

  /** Mosquitto's bridge, and others after it, set this bit in the protocol level. */
  private static final int BRIDGE = 0x80;

  private static final int WILL = 0x04;
  private static final int WILL_QOS_AND_RETAIN = 0x38;
  private static final int USER_AND_PASSWORD = 0xC0;
  private static final int USER = 0x80;

  private final int header;
  private ByteBuf repaired;
  private String name = "";
  private int level;
  private boolean bridge;
  private String clientId = "";

  RawConnect(ByteBuf packet) {
    repaired = packet.slice();
    header = packet.readUnsignedByte();
    try {
      read(PacketRepairs.body(packet));
    } catch (IndexOutOfBoundsException cutShort) {
      // HiveMQ gets the packet as it came, and names the field.
    }
  }

  /** The repaired packet, which is valid only until the original's buffer is released. */
  ByteBuf repaired() {
    return repaired;
  }

  /** The client id; empty if the packet has none, or is too broken to tell. */
  public String clientId() {
    return clientId;
  }

  public boolean isBridge() {
    return bridge;
  }

  /** Why the gateway does not speak the CONNECT's protocol version, or null if it does. */
  @Nullable String unsupportedProtocol() {
    if (name.equals(NAME_3_1)
        || (name.equals(NAME) && (level == LEVEL_3_1_1 || level == LEVEL_5))) {
      return null;
    }
    // TLS begins with a byte that also reads as a CONNECT with flags.
    if (header == PacketFormat.TLS_HANDSHAKE && name.isEmpty()) {
      return "this listener has no TLS, and the sender used TLS";
    }
    // Another name is not quoted: with a wrong length it could run on into the password.
    return (name.equals(NAME)
            ? "sent a CONNECT with the protocol name MQTT and level " + level
            : "sent a CONNECT with an unknown protocol name")
        + "; the protocol version must be MQTT with level 4 or 5, or MQIsdp with level 3";
  }

  private void read(ByteBuf body) {
    ByteBuf nameField = PacketRepairs.field(body);
    name = PacketRepairs.text(nameField);
    if (name.length() != NAME.length() && name.length() != NAME_3_1.length()) {
      return;
    }
    int marked = body.readUnsignedByte();
    bridge = (marked & BRIDGE) != 0;
    level = marked & ~BRIDGE;
    boolean hasProperties = level == LEVEL_5 && !name.equals(NAME_3_1);
    int flags = body.readUnsignedByte();
    ByteBuf keepAlive = body.readSlice(2);
    ByteBuf properties = hasProperties ? PacketRepairs.properties(body) : Unpooled.EMPTY_BUFFER;
    ByteBuf id = PacketRepairs.field(body);
    clientId = PacketRepairs.text(id);
    ByteBuf willProperties =
        hasProperties && (flags & WILL) != 0
            ? PacketRepairs.properties(body)
            : Unpooled.EMPTY_BUFFER;
    if (name.equals(NAME_3_1)) {
      flags = flagsOfVersion31(flags, body.slice());
    }
    ByteBuf levelAndFlags = Unpooled.buffer(2).writeByte(level).writeByte(flags);
    repaired =
        PacketRepairs.packet(
            header, nameField, levelAndFlags, keepAlive, properties, id, willProperties, body);
  }

  /** Version 3.1 allows flags for a will and a user that the packet does not have. */
  private static int flagsOfVersion31(int flags, ByteBuf rest) {
    int kept = flags;
    if ((flags & WILL) == 0) {
      kept &= ~WILL_QOS_AND_RETAIN;
    } else {
      PacketRepairs.field(rest);
      PacketRepairs.field(rest);
    }
    boolean hasField =
        rest.isReadable(2) && rest.isReadable(2 + rest.getUnsignedShort(rest.readerIndex()));
    return (flags & USER) != 0 && !hasField ? kept & ~USER_AND_PASSWORD : kept;
  }
}

package io.headwater.mqtt.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Writes MQTT's field types. */
public final class PacketWriter {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  public PacketWriter u8(int value) {
    out.write(value);
    return this;
  }

  public PacketWriter u16(int value) {
    return u8(value >> 8).u8(value);
  }

  public PacketWriter u32(int value) {
    return u16(value >> 16).u16(value);
  }

  public PacketWriter varInt(int value) {
    return value < 128 ? u8(value) : u8(value | 0x80).varInt(value >> 7);
  }

  public PacketWriter raw(byte[] bytes) {
    out.writeBytes(bytes);
    return this;
  }

  public PacketWriter text(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return u16(bytes.length).raw(bytes);
  }

  public PacketWriter userProperty(String name, String value) {
    return u8(0x26).text(name).text(value);
  }

  /** Adds properties, which only version 5 has. */
  public PacketWriter properties(int version, PacketWriter properties) {
    return version == 5 ? varInt(properties.out.size()).raw(properties.bytes()) : this;
  }

  public byte[] bytes() {
    return out.toByteArray();
  }

  public byte[] packet(int header) {
    return new PacketWriter().u8(header).varInt(out.size()).raw(bytes()).bytes();
  }
}

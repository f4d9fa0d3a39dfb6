package io.headwater.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Writes MQTT's field types. */
final class Wire {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  Wire u8(int value) {
    out.write(value);
    return this;
  }

  Wire u16(int value) {
    return u8(value >> 8).u8(value);
  }

  Wire u32(int value) {
    return u16(value >> 16).u16(value);
  }

  Wire varInt(int value) {
    return value < 128 ? u8(value) : u8(value | 0x80).varInt(value >> 7);
  }

  Wire raw(byte[] bytes) {
    out.writeBytes(bytes);
    return this;
  }

  Wire text(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return u16(bytes.length).raw(bytes);
  }

  Wire userProperty(String name, String value) {
    return u8(0x26).text(name).text(value);
  }

  /** Adds properties, which only version 5 has. */
  Wire properties(int version, Wire properties) {
    return version == 5 ? varInt(properties.out.size()).raw(properties.bytes()) : this;
  }

  byte[] bytes() {
    return out.toByteArray();
  }

  byte[] packet(int header) {
    return new Wire().u8(header).varInt(out.size()).raw(bytes()).bytes();
  }
}

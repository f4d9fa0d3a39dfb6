package io.headwater.core.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.UUID;
import java.util.function.Consumer;

/** Builds the byte layouts of the store: varints, big-endian longs and sized bytes. */
public final class ByteWriter {
  private byte[] bytes;
  private int size;

  public ByteWriter(int capacity) {
    bytes = new byte[capacity];
  }

  /** Writes seven bits in each byte, lowest first. */
  public ByteWriter varint(long value) {
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      put((byte) (rest | 0x80));
      rest >>>= 7;
    }
    put((byte) rest);
    return this;
  }

  /** Writes a zigzag varint, which keeps small negative numbers short. */
  public ByteWriter signed(long value) {
    return varint((value << 1) ^ (value >> 63));
  }

  /** Writes the number of elements, and then each element. */
  public <T> ByteWriter list(Collection<T> elements, Consumer<T> writeElement) {
    varint(elements.size());
    elements.forEach(writeElement);
    return this;
  }

  public ByteWriter uuid(UUID id) {
    ByteBuffer both = ByteBuffer.allocate(16);
    return raw(
        both.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits()).array());
  }

  public ByteWriter decimal(BigDecimal value) {
    return signed(value.scale()).sized(value.unscaledValue().toByteArray());
  }

  public ByteWriter text(String text) {
    return sized(text.getBytes(UTF_8));
  }

  public ByteWriter sized(byte[] value) {
    return sized(value, 0, value.length);
  }

  /** Writes the length as a varint, and then the bytes. */
  public ByteWriter sized(byte[] from, int offset, int length) {
    return varint(length).raw(from, offset, length);
  }

  public ByteWriter raw(byte[] value) {
    return raw(value, 0, value.length);
  }

  public ByteWriter raw(byte[] from, int offset, int length) {
    reserve(length);
    System.arraycopy(from, offset, bytes, size, length);
    size += length;
    return this;
  }

  public int size() {
    return size;
  }

  /** The bytes written so far, without a copy; valid until the next write. */
  public ByteBuffer view() {
    return ByteBuffer.wrap(bytes, 0, size);
  }

  public byte[] toArray() {
    return size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
  }

  private void put(byte value) {
    reserve(1);
    bytes[size++] = value;
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
  }
}

package io.headwater.zerobus.arrow;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of little-endian integers of any width, which Arrow and Variant both use. */
final class LittleEndianBuffer {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] array = new byte[0];
  private int size;

  /** The backing array, valid until the next write. Its bytes past the size are undefined. */
  byte[] array() {
    return array;
  }

  int size() {
    return size;
  }

  /** Sets the size, to drop the end or to include bytes written straight to the array. */
  void resize(int newSize) {
    size = newSize;
  }

  void reserve(int more) {
    if (array.length - size < more) {
      array = Arrays.copyOf(array, Math.max(size + more, Math.max(64, 2 * array.length)));
    }
  }

  /** Adds the value's lowest bytes. */
  LittleEndianBuffer add(long value, int width) {
    reserve(Long.BYTES);
    LONG.set(array, size, value);
    size += width;
    return this;
  }

  LittleEndianBuffer add(byte[] from, int start, int length) {
    reserve(length);
    System.arraycopy(from, start, array, size, length);
    size += length;
    return this;
  }

  void repeat(long value, int width, int count) {
    reserve(width * count + Long.BYTES);
    for (int i = 0; i < count; i++) {
      add(value, width);
    }
  }

  void insert(int at, LittleEndianBuffer other) {
    reserve(other.size);
    System.arraycopy(array, at, array, at + other.size, size - at);
    System.arraycopy(other.array, 0, array, at, other.size);
    size += other.size;
  }

  /** The first four bytes of an integer that was added at this index. */
  int intAt(int index) {
    return (int) (long) LONG.get(array, index);
  }
}

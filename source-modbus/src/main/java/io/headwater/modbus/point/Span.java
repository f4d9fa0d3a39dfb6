package io.headwater.modbus.point;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Arrays;
import java.util.Comparator;

/**
 * Consecutive registers or bits, as many as one request can read.
 *
 * @param address the first, as it is on the wire
 */
public record Span(Area area, int address, int count) {
  public static final Comparator<Span> BY_ADDRESS =
      Comparator.comparing(Span::area)
          .thenComparingInt(Span::address)
          .thenComparingInt(Span::count);

  public Span {
    // The library would cut a larger address to 16 bits, and so read another register.
    checkArgument(
        address >= 0 && address + count <= Area.ADDRESSES, "it would end past address 65535");
    checkArgument(count >= 0 && count <= (area.holdsBits() ? Area.MAX_BITS : Area.MAX_REGISTERS));
  }

  /** The address after the last. */
  public int end() {
    return address + count;
  }

  /** The size of the data in a reply. */
  public int bytes() {
    return area.holdsBits() ? (count + 7) / 8 : 2 * count;
  }

  /** Cuts one value's bytes out of this span's data. A bit becomes one byte, 0 or 1. */
  public byte[] slice(byte[] data, Span value) {
    int index = value.address - address;
    return area.holdsBits()
        ? new byte[] {(byte) ((data[index / 8] >> (index % 8)) & 1)}
        : Arrays.copyOfRange(data, 2 * index, 2 * (index + value.count));
  }

  @Override
  public String toString() {
    return area.label() + " " + address + (count > 1 ? "-" + (end() - 1) : "");
  }
}

package io.headwater.modbus.point;

/** The order of a value's bytes on the wire, where A is the most significant. */
public enum Order {
  ABCD(false, false),
  CDAB(true, false),
  BADC(false, true),
  DCBA(true, true);

  private final boolean reversesRegisters;
  private final boolean swapsBytes;

  Order(boolean reversesRegisters, boolean swapsBytes) {
    this.reversesRegisters = reversesRegisters;
    this.swapsBytes = swapsBytes;
  }

  public boolean reversesRegisters() {
    return reversesRegisters;
  }

  byte[] toBigEndian(byte[] wire) {
    byte[] sorted = new byte[wire.length];
    for (int i = 0; i < wire.length; i += 2) {
      int from = reversesRegisters ? wire.length - 2 - i : i;
      sorted[i] = wire[swapsBytes ? from + 1 : from];
      sorted[i + 1] = wire[swapsBytes ? from : from + 1];
    }
    return sorted;
  }
}

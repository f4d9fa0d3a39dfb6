package io.headwater.modbus.point;

import java.util.Locale;

/** The type of a point's value in the device. */
public enum DataType {
  BOOL(1),
  INT16(1),
  UINT16(1),
  INT32(2),
  UINT32(2),
  INT64(4),
  UINT64(4),
  FLOAT32(2),
  FLOAT64(4),
  STRING(0);

  private final int registers;

  DataType(int registers) {
    this.registers = registers;
  }

  /** Zero for a string, whose point gives its size. */
  int registers() {
    return registers;
  }

  boolean isSigned() {
    return this == INT16 || this == INT32 || this == INT64;
  }

  boolean isFloat() {
    return this == FLOAT32 || this == FLOAT64;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}

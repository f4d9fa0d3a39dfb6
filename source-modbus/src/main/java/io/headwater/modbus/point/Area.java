package io.headwater.modbus.point;

import java.util.Locale;

/** One of a device's four tables of data. */
public enum Area {
  COIL('0'),
  DISCRETE('1'),
  INPUT('3'),
  HOLDING('4');

  public static final int ADDRESSES = 65_536;

  /** The most that the protocol lets one request read. */
  public static final int MAX_REGISTERS = 125;

  public static final int MAX_BITS = 2000;

  private final char referencePrefix;

  Area(char referencePrefix) {
    this.referencePrefix = referencePrefix;
  }

  /** The first digit of a reference to this area, as in 40001. */
  char referencePrefix() {
    return referencePrefix;
  }

  public boolean holdsBits() {
    return this == COIL || this == DISCRETE;
  }

  /** The area's key in the config. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}

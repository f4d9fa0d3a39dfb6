package io.headwater.modbus.point;

import static com.google.common.base.Preconditions.checkArgument;

/** Parses the notations for an address. Each throws IllegalArgumentException with advice. */
public final class Addresses {
  private static final int FIVE_DIGIT_ADDRESSES = 10_000;

  private Addresses() {}

  /**
   * An address as it is on the wire, in decimal or hexadecimal.
   *
   * @param isLiteral whether to take it even if it looks like a reference
   */
  public static int onWire(Area area, String text, boolean isLiteral) {
    if (text.matches("0[xX]\\p{XDigit}{1,4}")) {
      return Integer.parseInt(text.substring(2), 16);
    }
    checkArgument(
        !text.matches("0\\d+"),
        "with a leading zero it may be a reference or hexadecimal; write `reference: 00001` for the"
            + " first coil, 0x0010 for hexadecimal, or the address without the zero");
    String range = "write an address from 0 to 65535, or from 0x0 to 0xFFFF";
    checkArgument(text.matches("\\d{1,6}"), range);
    int address = Integer.parseInt(text);
    checkArgument(
        address < Area.ADDRESSES,
        text.matches("[134]\\d{5}") ? range + ", or `reference: " + text + "`" : range);
    if (!isLiteral && looksLikeReference(area, address)) {
      String asReference =
          address % FIVE_DIGIT_ADDRESSES == 0
              ? "`" + area.label() + ": 0` for the first"
              : "`reference: %d` for address %d"
                  .formatted(address, address % FIVE_DIGIT_ADDRESSES - 1);
      throw new IllegalArgumentException(
          "manuals mean two things by such a number; write %s, or, if the device wants %d on the wire, %s or give the source `literal_addresses: true`"
              .formatted(asReference, address, write(area, address)));
    }
    return address;
  }

  /** The one register or bit of a reference, which is an area's digit and a number from 1. */
  static Span reference(String text) {
    String right =
        "write 00001 for the first coil, 10001 for the first discrete input, 30001 for the first"
            + " input register or 40001 for the first holding register; six digits go up to 465536";
    checkArgument(text.matches("\\d{5,6}"), right);
    int number = Integer.parseInt(text.substring(1));
    checkArgument(number >= 1 && number <= Area.ADDRESSES, right);
    for (Area area : Area.values()) {
      if (area.referencePrefix() == text.charAt(0)) {
        return new Span(area, number - 1, 1);
      }
    }
    throw new IllegalArgumentException(right);
  }

  /** The address in a form that {@link #onWire} always takes. */
  static String write(Area area, int address) {
    return looksLikeReference(area, address) ? "0x%04X".formatted(address) : "" + address;
  }

  private static boolean looksLikeReference(Area area, int address) {
    return area != Area.COIL && address / FIVE_DIGIT_ADDRESSES == area.referencePrefix() - '0';
  }
}

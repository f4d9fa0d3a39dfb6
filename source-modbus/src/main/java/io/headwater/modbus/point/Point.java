package io.headwater.modbus.point;

import io.headwater.core.json.JsonSlice;
import io.headwater.modbus.point.Decoding.NoValueException;

/**
 * One field of a poll's record.
 *
 * @param definition its keys as a YAML mapping on one line, for {@code browse}
 */
public record Point(String name, Span span, Order order, Decoding decoding, String definition) {

  /** A register as an unsigned number, or a bit, named for its address. */
  public static Point plain(Area area, int address) {
    return new Point(
        area.label() + "_" + address,
        new Span(area, address, 1),
        Order.ABCD,
        area.holdsBits()
            ? new Decoding.Flag(null)
            : new Decoding.Whole(false, 0, Short.SIZE, Decoding.Scaling.NONE),
        "{" + area.label() + ": " + Addresses.write(area, address) + "}");
  }

  /** Decodes the point's bytes, as {@link Span#slice} gives them. */
  public JsonSlice decode(byte[] wire) throws NoValueException {
    return decode(wire, order);
  }

  /** The value that the point would have with another order. */
  public JsonSlice decode(byte[] wire, Order other) throws NoValueException {
    return decoding.decode(span.area().holdsBits() ? wire : other.toBigEndian(wire));
  }
}

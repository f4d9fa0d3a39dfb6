package io.headwater.modbus;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Bytes;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.json.JsonText;
import io.headwater.core.source.plant.SourceException;
import io.headwater.core.text.Text;
import io.headwater.modbus.point.Addresses;
import io.headwater.modbus.point.Area;
import io.headwater.modbus.point.Decoding;
import io.headwater.modbus.point.Decoding.NoValueException;
import io.headwater.modbus.point.Order;
import io.headwater.modbus.point.Point;
import io.headwater.modbus.poll.Poll;
import io.headwater.modbus.poll.Poll.Reading;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What {@code browse} prints: points as YAML, with their values in comments. */
final class PointListing {
  private static final int MAX_RANGE = 1000;
  private static final Pattern RANGE = Pattern.compile("(\\w+):(\\w+)(?:-(\\w+))?");
  private static final Decoding FLOAT = new Decoding.Floating(Decoding.Scaling.NONE);

  private PointListing() {}

  /** A plain point for each address in a range such as {@code holding:0-9}. */
  static List<Point> range(String text) throws SourceException {
    try {
      Matcher range = RANGE.matcher(text);
      checkArgument(range.matches(), "write an area and its addresses, as in holding:0-9");
      Area area = ValueParsers.oneOf(Area.class).apply(range.group(1));
      int first = Addresses.onWire(area, range.group(2), /* isLiteral= */ true);
      int last =
          range.group(3) == null
              ? first
              : Addresses.onWire(area, range.group(3), /* isLiteral= */ true);
      checkArgument(
          last >= first && last - first < MAX_RANGE, "give 1 to %s rising addresses", MAX_RANGE);
      return IntStream.rangeClosed(first, last).mapToObj(at -> Point.plain(area, at)).toList();
    } catch (IllegalArgumentException e) {
      throw new SourceException("cannot list " + Text.quote(text) + ": " + e.getMessage(), "");
    }
  }

  /** The configured points. A value of several registers is also shown in the other orders. */
  static List<String> ofPoints(Poll poll) {
    List<String> lines = new ArrayList<>(List.of("points:"));
    for (Reading reading : poll.readings()) {
      Point point = reading.point();
      String comment = outcome(reading);
      byte[] wire = reading.wire();
      if (wire != null && point.span().count() > 1) {
        boolean isText = point.decoding() instanceof Decoding.Characters;
        List<String> others =
            Stream.of(Order.values())
                .filter(order -> order != point.order() && !(isText && order.reversesRegisters()))
                .map(order -> order + " " + valueOf(point, wire, order))
                .toList();
        comment += " (in other orders: " + String.join(", ", others) + ")";
      }
      lines.add(line(point, comment));
    }
    return lines;
  }

  /** The points of a {@link #range}. Each register is also shown as the start of a float. */
  static List<String> ofRange(Poll poll) {
    List<String> lines = new ArrayList<>(List.of("points:"));
    List<Reading> readings = poll.readings();
    for (int i = 0; i < readings.size(); i++) {
      Point point = readings.get(i).point();
      String comment = outcome(readings.get(i));
      byte[] wire = readings.get(i).wire();
      if (wire == null) {
        lines.add("  # " + comment);
        continue;
      }
      if (!point.span().area().holdsBits()) {
        byte[] next = i + 1 < readings.size() ? readings.get(i + 1).wire() : null;
        short signed = ByteBuffer.wrap(wire).getShort();
        comment += " (0x" + HexFormat.of().withUpperCase().formatHex(wire);
        comment += signed < 0 ? "; int16 " + signed : "";
        comment +=
            next == null ? ")" : "; float32 " + floats(point, Bytes.concat(wire, next)) + ")";
      }
      lines.add(line(point, comment));
    }
    return lines;
  }

  private static String floats(Point first, byte[] wire) {
    Point asFloat = new Point(first.name(), first.span(), Order.ABCD, FLOAT, "");
    return String.join(
        ", ",
        Stream.of(Order.values())
            .map(order -> order + " " + valueOf(asFloat, wire, order))
            .toList());
  }

  private static String outcome(Reading reading) {
    return reading.problem() == null ? reading.value().toString() : reading.problem().error();
  }

  private static String valueOf(Point point, byte[] wire, Order order) {
    try {
      return point.decode(wire, order).toString();
    } catch (NoValueException e) {
      return "null";
    }
  }

  private static String line(Point point, String comment) {
    String name = point.name().matches("\\w+") ? point.name() : JsonText.quote(point.name());
    return "  " + name + ": " + point.definition() + "  # " + comment;
  }
}

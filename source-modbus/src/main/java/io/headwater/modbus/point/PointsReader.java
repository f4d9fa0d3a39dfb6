package io.headwater.modbus.point;

import static com.google.common.base.Preconditions.checkArgument;
import static io.headwater.core.config.ValueParsers.integer;
import static io.headwater.core.config.ValueParsers.oneOf;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ForeignSyntax;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.shape.PolledRecords;
import io.headwater.core.text.Text;
import io.headwater.modbus.point.Decoding.Scaling;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a source's {@code points}. */
public final class PointsReader {
  private static final int MAX_POINTS = 5000;
  private static final int MAX_NAME_CHARS = 128;
  private static final Pattern BITS = Pattern.compile("(\\d{1,2})-(\\d{1,2})");
  private static final String REFERENCE = "reference";
  private static final List<String> ADDRESS_KEYS =
      List.of("holding", "input", "coil", "discrete", REFERENCE);
  private static final List<String> DECODING_KEYS =
      List.of("order", "bit", "bits", "scale", "offset", "registers", "charset");
  private static final List<String> KEYS =
      Stream.of(ADDRESS_KEYS, List.of("type"), DECODING_KEYS).flatMap(List::stream).toList();

  private final boolean hasLiteralAddresses;
  private final int maxRegisters;

  public PointsReader(boolean hasLiteralAddresses, int maxRegisters) {
    this.hasLiteralAddresses = hasLiteralAddresses;
    this.maxRegisters = maxRegisters;
  }

  public List<Point> read(Section source) throws ConfigException {
    Section all = source.section("points");
    if (all.keys().isEmpty() || all.keys().size() > MAX_POINTS) {
      throw source.error(
          "points", "give 1 to " + MAX_POINTS + " points, as in `points: {level: {holding: 0}}`");
    }
    Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<Point> points = new ArrayList<>();
    for (String name : all.keys(ForeignSyntax.IN_COLUMN)) {
      if (name.isBlank() || name.length() > MAX_NAME_CHARS) {
        throw all.error(name, "a point's name has 1 to " + MAX_NAME_CHARS + " characters");
      }
      if (name.equalsIgnoreCase(PolledRecords.TIME)) {
        throw all.error(name, "each record has the poll's time as `time`; rename this point");
      }
      if (!columns.add(name)) {
        throw all.error(name, Text.quote(name) + " differs from another point only in letter case");
      }
      points.add(point(name, all.section(name).allow(KEYS)));
    }
    return List.copyOf(points);
  }

  private Point point(String name, Section point) throws ConfigException {
    List<String> given = ADDRESS_KEYS.stream().filter(point::has).toList();
    if (given.size() != 1) {
      throw point.error(
          "", "the point " + Text.quote(name) + " needs one of " + String.join(", ", ADDRESS_KEYS));
    }
    String key = given.get(0);
    Span first = point.require(key, text -> firstAddress(key, text));
    if (first.area().holdsBits()) {
      point.find("type", oneOf(List.of(DataType.BOOL), DataType::label));
      allowOnly(point, "a coil or a discrete input");
      return new Point(name, first, Order.ABCD, new Decoding.Flag(null), definition(point));
    }
    DataType type = point.get("type", oneOf(DataType.class), DataType.UINT16);
    Decoding decoding = decoding(point, type);
    Order order = point.get("order", oneOf(List.of(Order.values()), Order::name), Order.ABCD);
    if (type == DataType.STRING && order.reversesRegisters()) {
      throw point.error("order", "a string's order is ABCD, or BADC if each pair is swapped");
    }
    int registers =
        type == DataType.STRING
            ? point.require("registers", integer(1, Area.MAX_REGISTERS))
            : type.registers();
    if (registers > maxRegisters) {
      throw point.error(
          key, "the value has " + registers + " registers, which is more than max_registers");
    }
    Span span = point.require(key, text -> new Span(first.area(), first.address(), registers));
    return new Point(name, span, order, decoding, definition(point));
  }

  private Span firstAddress(String key, String text) {
    if (key.equals(REFERENCE)) {
      return Addresses.reference(text);
    }
    Area area = oneOf(Area.class).apply(key);
    return new Span(area, Addresses.onWire(area, text, hasLiteralAddresses), 1);
  }

  private static Decoding decoding(Section point, DataType type) throws ConfigException {
    if (type == DataType.STRING) {
      allowOnly(point, "a string", "order", "registers", "charset");
      return new Decoding.Characters(point.get("charset", PointsReader::charset, UTF_8));
    }
    if (type.isFloat()) {
      allowOnly(point, "a float", "order", "scale", "offset");
      return new Decoding.Floating(scaling(point));
    }
    int width = type.registers() * Short.SIZE;
    if (type == DataType.BOOL || point.has("bit")) {
      allowOnly(point, "a point that is true or false", "order", "bit");
      return new Decoding.Flag(point.find("bit", integer(0, width - 1)));
    }
    allowOnly(point, "an integer", "order", "bits", "scale", "offset");
    Scaling scaling = scaling(point);
    return point.get(
        "bits",
        text -> bitField(text, type, scaling),
        new Decoding.Whole(type.isSigned(), 0, width, scaling));
  }

  private static Decoding bitField(String text, DataType type, Scaling scaling) {
    int last = type.registers() * Short.SIZE - 1;
    String right = "write the first and the last of bits 0 to " + last + ", as in 8-15";
    Matcher bits = BITS.matcher(text);
    checkArgument(bits.matches(), right);
    int one = Integer.parseInt(bits.group(1));
    int other = Integer.parseInt(bits.group(2));
    checkArgument(Math.max(one, other) <= last, right);
    int width = Math.abs(one - other) + 1;
    return new Decoding.Whole(type.isSigned(), Math.min(one, other), width, scaling);
  }

  private static Scaling scaling(Section point) throws ConfigException {
    BigDecimal scale = point.get("scale", PointsReader::decimal, BigDecimal.ONE);
    if (scale.signum() == 0) {
      throw point.error("scale", "a scale of 0 would make every value the same; leave it out");
    }
    return new Scaling(scale, point.get("offset", PointsReader::decimal, BigDecimal.ZERO));
  }

  private static BigDecimal decimal(String text) {
    checkArgument(
        text.matches("[-+]?(\\d{1,20}(\\.\\d{0,20})?|\\.\\d{1,20})([eE][-+]?\\d{1,2})?"),
        "write a decimal number, such as 0.1, -40 or 1e-3");
    return new BigDecimal(text);
  }

  private static Charset charset(String name) {
    Charset charset = ValueParsers.charset(name);
    checkArgument(
        new String("AB".getBytes(US_ASCII), charset).equals("AB"),
        "write a charset that extends ASCII, such as windows-1252");
    return charset;
  }

  /** A key that had no effect would leave the operator with another value than was meant. */
  private static void allowOnly(Section point, String kind, String... keys) throws ConfigException {
    for (String key : DECODING_KEYS) {
      if (point.has(key) && !List.of(keys).contains(key)) {
        throw point.error(key, key + " does not apply to " + kind);
      }
    }
  }

  /** Every value has been parsed by now, so none needs quotes. */
  private static String definition(Section point) throws ConfigException {
    StringJoiner yaml = new StringJoiner(", ", "{", "}");
    for (String key : point.keys()) {
      yaml.add(key + ": " + point.require(key, text -> text));
    }
    return yaml.toString();
  }
}

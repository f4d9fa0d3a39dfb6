package io.headwater.grpc.arrow;

import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.grpc.arrow.ArrowField.Layout;
import io.headwater.grpc.arrow.ArrowField.Type;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FixedSizeBinary;
import org.apache.arrow.flatbuf.FixedSizeList;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Time;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Timestamp;
import org.jspecify.annotations.Nullable;

/** The Arrow types that a stream may have. Each method returns null for a type that it may not. */
final class ArrowTypes {
  /** The digits of a Decimal256. A larger scale would only pad every value with zeros. */
  private static final int MAX_DIGITS = 76;

  private ArrowTypes() {}

  static String nameOf(Field field) {
    String[] names = org.apache.arrow.flatbuf.Type.names;
    int code = field.typeType();
    return code >= 0 && code < names.length ? names[code].replace("_", "") : "type " + code;
  }

  static @Nullable Type of(Field field) {
    return switch (nameOf(field)) {
      case "Null" -> Type.of(Layout.NULL, 0);
      case "Bool" -> Type.of(Layout.BITS, 0);
      case "Int" -> field.type(new Int()) instanceof Int type ? integer(type) : null;
      case "FloatingPoint" ->
          field.type(new FloatingPoint()) instanceof FloatingPoint type ? floating(type) : null;
      case "Decimal" -> field.type(new Decimal()) instanceof Decimal type ? decimal(type) : null;
      case "Date" -> field.type(new Date()) instanceof Date type ? date(type) : null;
      case "Time" -> field.type(new Time()) instanceof Time type ? time(type) : null;
      case "Timestamp" ->
          field.type(new Timestamp()) instanceof Timestamp type ? timestamp(type) : null;
      case "Utf8" -> Type.of(Layout.TEXT, Integer.BYTES);
      case "LargeUtf8" -> Type.of(Layout.TEXT, Long.BYTES);
      case "Utf8View" -> Type.of(Layout.TEXT_VIEW, ArrowArray.VIEW_BYTES);
      case "Binary" -> Type.of(Layout.BINARY, Integer.BYTES);
      case "LargeBinary" -> Type.of(Layout.BINARY, Long.BYTES);
      case "BinaryView" -> Type.of(Layout.BINARY_VIEW, ArrowArray.VIEW_BYTES);
      case "FixedSizeBinary" ->
          field.type(new FixedSizeBinary()) instanceof FixedSizeBinary type
              ? fixedBinary(type.byteWidth())
              : null;
      case "List" -> Type.of(Layout.LIST, Integer.BYTES);
      case "LargeList" -> Type.of(Layout.LIST, Long.BYTES);
      case "FixedSizeList" ->
          field.type(new FixedSizeList()) instanceof FixedSizeList type && type.listSize() >= 0
              ? Type.of(Layout.FIXED_LIST, type.listSize())
              : null;
      case "Map" -> Type.of(Layout.MAP, Integer.BYTES);
      case "Struct" -> Type.of(Layout.STRUCT, 0);
      default -> null;
    };
  }

  private static @Nullable Type integer(Int type) {
    int bits = type.bitWidth();
    int width = bits / Byte.SIZE;
    if (!List.of(8, 16, 32, 64).contains(bits)) {
      return null;
    } else if (type.isSigned()) {
      return Type.fixed(width, (values, at, out) -> out.number(signed(values, at, width)));
    }
    long mask = -1L >>> (Long.SIZE - bits);
    return Type.fixed(
        width,
        (values, at, out) -> out.ascii(Long.toUnsignedString(signed(values, at, width) & mask)));
  }

  private static @Nullable Type floating(FloatingPoint type) {
    return switch (type.precision()) {
      case Precision.HALF ->
          Type.fixed(2, (values, at, out) -> Scalars.half(values.getShort(at), out));
      case Precision.SINGLE ->
          Type.fixed(4, (values, at, out) -> Scalars.single(values.getFloat(at), out));
      case Precision.DOUBLE ->
          Type.fixed(8, (values, at, out) -> Scalars.real(values.getDouble(at), out));
      default -> null;
    };
  }

  private static @Nullable Type decimal(Decimal type) {
    int width = type.bitWidth() / Byte.SIZE;
    int scale = type.scale();
    if (!List.of(32, 64, 128, 256).contains(type.bitWidth())
        || scale < -MAX_DIGITS
        || scale > MAX_DIGITS) {
      return null;
    }
    int fraction = Math.max(0, scale);
    return Type.fixed(width, (values, at, out) -> Scalars.decimal(values, at, width, scale, out))
        .declaredAs(new ColumnType.Decimal(2 * MAX_DIGITS + 1, fraction));
  }

  private static @Nullable Type date(Date type) {
    return switch (type.unit()) {
      case DateUnit.DAY ->
          Type.fixed(4, (values, at, out) -> Scalars.date(values.getInt(at), out))
              .declaredAs(Scalar.DATE);
      case DateUnit.MILLISECOND ->
          Type.fixed(8, (values, at, out) -> Scalars.dateInMillis(values.getLong(at), out))
              .declaredAs(Scalar.DATE);
      default -> null;
    };
  }

  private static @Nullable Type time(Time type) {
    long perSecond = perSecond(type.unit());
    int width = perSecond <= Scalars.MILLIS ? Integer.BYTES : Long.BYTES;
    return perSecond == 0 || type.bitWidth() != width * Byte.SIZE
        ? null
        : Type.fixed(
            width,
            (values, at, out) -> Scalars.timeOfDay(signed(values, at, width), perSecond, out));
  }

  /** With a zone, whichever it is, a value counts from 1970 in UTC. */
  private static @Nullable Type timestamp(Timestamp type) {
    long perSecond = perSecond(type.unit());
    ByteBuffer zone = type.timezoneAsByteBuffer();
    boolean isUtc = zone != null && zone.hasRemaining();
    return perSecond == 0
        ? null
        : Type.fixed(
                8,
                (values, at, out) -> Scalars.timestamp(values.getLong(at), perSecond, isUtc, out))
            .declaredAs(isUtc ? Scalar.TIMESTAMP : Scalar.TIMESTAMP_NTZ);
  }

  private static @Nullable Type fixedBinary(int width) {
    return width < 0
        ? null
        : Type.fixed(width, (values, at, out) -> out.base64(values.slice(at, width)));
  }

  private static long perSecond(short unit) {
    return switch (unit) {
      case TimeUnit.SECOND -> 1;
      case TimeUnit.MILLISECOND -> Scalars.MILLIS;
      case TimeUnit.MICROSECOND -> Scalars.MICROS;
      case TimeUnit.NANOSECOND -> Scalars.NANOS;
      default -> 0;
    };
  }

  static long signed(ByteBuffer values, int at, int width) {
    return switch (width) {
      case Byte.BYTES -> values.get(at);
      case Short.BYTES -> values.getShort(at);
      case Integer.BYTES -> values.getInt(at);
      default -> values.getLong(at);
    };
  }
}

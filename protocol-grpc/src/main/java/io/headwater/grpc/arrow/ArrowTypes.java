package io.headwater.grpc.arrow;

import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.grpc.arrow.ArrowField.FieldType;
import io.headwater.grpc.arrow.ArrowField.Layout;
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

  static @Nullable FieldType of(Field field) {
    return switch (nameOf(field)) {
      case "Null" -> FieldType.of(Layout.NULL, 0);
      case "Bool" -> FieldType.of(Layout.BITS, 0);
      case "Int" -> field.type(new Int()) instanceof Int type ? integer(type) : null;
      case "FloatingPoint" ->
          field.type(new FloatingPoint()) instanceof FloatingPoint type ? floating(type) : null;
      case "Decimal" -> field.type(new Decimal()) instanceof Decimal type ? decimal(type) : null;
      case "Date" -> field.type(new Date()) instanceof Date type ? date(type) : null;
      case "Time" -> field.type(new Time()) instanceof Time type ? time(type) : null;
      case "Timestamp" ->
          field.type(new Timestamp()) instanceof Timestamp type ? timestamp(type) : null;
      case "Utf8" -> FieldType.of(Layout.TEXT, Integer.BYTES);
      case "LargeUtf8" -> FieldType.of(Layout.TEXT, Long.BYTES);
      case "Utf8View" -> FieldType.of(Layout.TEXT_VIEW, ArrowArray.VIEW_BYTES);
      case "Binary" -> FieldType.of(Layout.BINARY, Integer.BYTES);
      case "LargeBinary" -> FieldType.of(Layout.BINARY, Long.BYTES);
      case "BinaryView" -> FieldType.of(Layout.BINARY_VIEW, ArrowArray.VIEW_BYTES);
      case "FixedSizeBinary" ->
          field.type(new FixedSizeBinary()) instanceof FixedSizeBinary type
              ? fixedBinary(type.byteWidth())
              : null;
      case "List" -> FieldType.of(Layout.LIST, Integer.BYTES);
      case "LargeList" -> FieldType.of(Layout.LIST, Long.BYTES);
      case "FixedSizeList" ->
          field.type(new FixedSizeList()) instanceof FixedSizeList type && type.listSize() >= 0
              ? FieldType.of(Layout.FIXED_LIST, type.listSize())
              : null;
      case "Map" -> FieldType.of(Layout.MAP, Integer.BYTES);
      case "Struct" -> FieldType.of(Layout.STRUCT, 0);
      default -> null;
    };
  }

  private static @Nullable FieldType integer(Int type) {
    int bits = type.bitWidth();
    int width = bits / Byte.SIZE;
    if (!List.of(8, 16, 32, 64).contains(bits)) {
      return null;
    } else if (type.isSigned()) {
      return FieldType.fixed(width, (values, at, out) -> out.number(signed(values, at, width)));
    }
    long mask = -1L >>> (Long.SIZE - bits);
    return FieldType.fixed(
        width,
        (values, at, out) -> out.ascii(Long.toUnsignedString(signed(values, at, width) & mask)));
  }

  private static @Nullable FieldType floating(FloatingPoint type) {
    return switch (type.precision()) {
      case Precision.HALF ->
          FieldType.fixed(2, (values, at, out) -> Scalars.half(values.getShort(at), out));
      case Precision.SINGLE ->
          FieldType.fixed(4, (values, at, out) -> Scalars.single(values.getFloat(at), out));
      case Precision.DOUBLE ->
          FieldType.fixed(8, (values, at, out) -> Scalars.real(values.getDouble(at), out));
      default -> null;
    };
  }

  private static @Nullable FieldType decimal(Decimal type) {
    int width = type.bitWidth() / Byte.SIZE;
    int scale = type.scale();
    if (!List.of(32, 64, 128, 256).contains(type.bitWidth())
        || scale < -MAX_DIGITS
        || scale > MAX_DIGITS) {
      return null;
    }
    int fraction = Math.max(0, scale);
    return FieldType.fixed(
            width, (values, at, out) -> Scalars.decimal(values, at, width, scale, out))
        .declaredAs(new ColumnType.Decimal(2 * MAX_DIGITS + 1, fraction));
  }

  private static @Nullable FieldType date(Date type) {
    return switch (type.unit()) {
      case DateUnit.DAY ->
          FieldType.fixed(4, (values, at, out) -> Scalars.date(values.getInt(at), out))
              .declaredAs(Scalar.DATE);
      case DateUnit.MILLISECOND ->
          FieldType.fixed(8, (values, at, out) -> Scalars.dateInMillis(values.getLong(at), out))
              .declaredAs(Scalar.DATE);
      default -> null;
    };
  }

  private static @Nullable FieldType time(Time type) {
    long perSecond = perSecond(type.unit());
    int width = perSecond <= Scalars.MILLIS ? Integer.BYTES : Long.BYTES;
    return perSecond == 0 || type.bitWidth() != width * Byte.SIZE
        ? null
        : FieldType.fixed(
            width,
            (values, at, out) -> Scalars.timeOfDay(signed(values, at, width), perSecond, out));
  }

  /** With a zone, whichever it is, a value counts from 1970 in UTC. */
  private static @Nullable FieldType timestamp(Timestamp type) {
    long perSecond = perSecond(type.unit());
    ByteBuffer zone = type.timezoneAsByteBuffer();
    boolean isUtc = zone != null && zone.hasRemaining();
    return perSecond == 0
        ? null
        : FieldType.fixed(
                8,
                (values, at, out) -> Scalars.timestamp(values.getLong(at), perSecond, isUtc, out))
            .declaredAs(isUtc ? Scalar.TIMESTAMP : Scalar.TIMESTAMP_NTZ);
  }

  private static @Nullable FieldType fixedBinary(int width) {
    return width < 0
        ? null
        : FieldType.fixed(width, (values, at, out) -> out.base64(values.slice(at, width)));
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

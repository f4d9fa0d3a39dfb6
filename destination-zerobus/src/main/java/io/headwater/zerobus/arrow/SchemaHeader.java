package io.headwater.zerobus.arrow;

import com.google.flatbuffers.FlatBufferBuilder;
import io.headwater.core.arrow.VariantTypes;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.List;
import org.apache.arrow.flatbuf.Date;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;

/** Writes Delta columns as an Arrow schema, with the types and child names that Zerobus uses. */
final class SchemaHeader {
  private static final List<Column> VARIANT_PARTS =
      List.of(
          new Column(VariantTypes.METADATA_FIELD, Scalar.BINARY, false),
          new Column(VariantTypes.VALUE_FIELD, Scalar.BINARY, false));

  private final FlatBufferBuilder out = new FlatBufferBuilder();

  private SchemaHeader() {}

  static byte[] of(List<Column> columns) {
    SchemaHeader header = new SchemaHeader();
    FlatBufferBuilder out = header.out;
    int schema = Schema.createSchema(out, Endianness.Little, header.fields(columns), 0, 0);
    out.finish(Message.createMessage(out, MetadataVersion.V5, MessageHeader.Schema, schema, 0, 0));
    return out.sizedByteArray();
  }

  private int fields(List<Column> columns) {
    return out.createVectorOfTables(columns.stream().mapToInt(this::field).toArray());
  }

  private int field(Column column) {
    int children = fields(childrenOf(column.type()));
    int name = out.createString(column.name());
    ArrowType type = typeOf(column.type());
    return Field.createField(out, name, column.nullable(), type.kind, type.offset, 0, children, 0);
  }

  private static List<Column> childrenOf(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      return struct.fields();
    } else if (type instanceof ColumnType.ArrayOf array) {
      return List.of(new Column("item", array.element(), true));
    } else if (type instanceof ColumnType.MapOf map) {
      List<Column> entry =
          List.of(new Column("keys", map.key(), false), new Column("values", map.value(), true));
      return List.of(new Column("entries", new ColumnType.Struct(entry), false));
    }
    return type == Scalar.VARIANT ? VARIANT_PARTS : List.of();
  }

  private ArrowType typeOf(ColumnType type) {
    if (!(type instanceof Scalar scalar)) {
      byte offsetsKind = type instanceof ColumnType.ArrayOf ? Type.List : Type.Map;
      return plain(type instanceof ColumnType.Struct ? Type.Struct_ : offsetsKind);
    }
    return switch (scalar) {
      case BOOLEAN -> plain(Type.Bool);
      case TINYINT -> integer(Byte.SIZE);
      case SMALLINT -> integer(Short.SIZE);
      case INT -> integer(Integer.SIZE);
      case BIGINT -> integer(Long.SIZE);
      case FLOAT -> floating(Precision.SINGLE);
      case DOUBLE -> floating(Precision.DOUBLE);
      case STRING -> plain(Type.LargeUtf8);
      case BINARY -> plain(Type.LargeBinary);
      case DATE -> new ArrowType(Type.Date, Date.createDate(out, DateUnit.DAY));
      case TIMESTAMP -> timestamp(out.createString("UTC"));
      case TIMESTAMP_NTZ -> timestamp(0);
      case VARIANT -> plain(Type.Struct_);
    };
  }

  /** A type with no parameters, or with its defaults. */
  private ArrowType plain(byte kind) {
    out.startTable(0);
    return new ArrowType(kind, out.endTable());
  }

  private ArrowType integer(int bits) {
    return new ArrowType(Type.Int, Int.createInt(out, bits, true));
  }

  private ArrowType floating(short precision) {
    return new ArrowType(Type.FloatingPoint, FloatingPoint.createFloatingPoint(out, precision));
  }

  private ArrowType timestamp(int zone) {
    return new ArrowType(
        Type.Timestamp, Timestamp.createTimestamp(out, TimeUnit.MICROSECOND, zone));
  }

  private record ArrowType(byte kind, int offset) {}
}

package io.headwater.core.schema;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.disk.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/** Writes and reads column types as bytes: a type's name, then its parts. */
final class TypeCodec {
  private TypeCodec() {}

  static void writeFields(ByteWriter out, List<Column> fields) {
    out.varint(fields.size());
    for (Column field : fields) {
      write(out.text(field.name()), field.type()).varint(field.nullable() ? 1 : 0);
    }
  }

  static List<Column> readFields(ByteReader in) {
    List<Column> fields = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      fields.add(new Column(in.text(), read(in), in.varint() == 1));
    }
    return fields;
  }

  private static ByteWriter write(ByteWriter out, ColumnType type) {
    if (type instanceof ColumnType.Decimal decimal) {
      out.text("DECIMAL").varint(decimal.precision()).varint(decimal.scale());
    } else if (type instanceof ColumnType.ArrayOf array) {
      write(out.text("ARRAY"), array.element()).varint(array.holdsNulls() ? 1 : 0);
    } else if (type instanceof ColumnType.MapOf map) {
      write(write(out.text("MAP"), map.key()), map.value()).varint(map.holdsNulls() ? 1 : 0);
    } else if (type instanceof ColumnType.Struct struct) {
      writeFields(out.text("STRUCT"), struct.fields());
    } else if (type instanceof ColumnType.Other) {
      out.text("OTHER").text(type.ddl());
    } else {
      out.text(type.ddl());
    }
    return out;
  }

  private static ColumnType read(ByteReader in) {
    String name = in.text();
    return switch (name) {
      case "DECIMAL" -> new ColumnType.Decimal((int) in.varint(), (int) in.varint());
      case "ARRAY" -> new ColumnType.ArrayOf(read(in), in.varint() == 1);
      case "MAP" -> new ColumnType.MapOf(read(in), read(in), in.varint() == 1);
      case "STRUCT" -> new ColumnType.Struct(readFields(in));
      case "OTHER" -> new ColumnType.Other(in.text());
      default -> ColumnType.Scalar.valueOf(name);
    };
  }
}

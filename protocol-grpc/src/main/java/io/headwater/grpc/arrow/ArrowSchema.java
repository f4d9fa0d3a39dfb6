package io.headwater.grpc.arrow;

import io.headwater.core.arrow.FlightData;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.grpc.arrow.ArrowField.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A stream's schema, all of whose types can be written as JSON. Immutable. */
public final class ArrowSchema {
  /** The deepest nesting, since a row takes a few stack frames for each level. */
  static final int MAX_DEPTH = 200;

  private static final ColumnType ANY = new ColumnType.Other("ANY");

  private final ArrowField row;
  private final int heapBytes;

  ArrowSchema(ArrowField row, int heapBytes) {
    this.row = row;
    this.heapBytes = heapBytes;
  }

  /** Reads a stream's first message. A refusal names the column that cannot be taken. */
  public static ArrowSchema read(ProtoView header, Limits limits) throws Refusal {
    return IpcMessage.read(header, new SchemaReader(limits)::read);
  }

  /** About how much memory the schema keeps. */
  public int heapBytes() {
    return heapBytes;
  }

  /** The columns that hold a type which JSON does not show, with only the fields that do. */
  public List<Column> declaredColumns() {
    return declaredIn(row);
  }

  /** Whether each row is one string, which is the record itself. */
  public boolean holdsJsonRows() {
    return row.children().size() == 1
        && row.children().get(0).name().equals(FlightData.JSON_ROW_COLUMN)
        && row.children().get(0).layout() == Layout.TEXT;
  }

  ArrowField row() {
    return row;
  }

  private static List<Column> declaredIn(ArrowField struct) {
    List<Column> columns = new ArrayList<>();
    for (ArrowField field : struct.children()) {
      ColumnType type = declared(field);
      if (type != null) {
        columns.add(new Column(field.name(), type, true));
      }
    }
    return columns;
  }

  private static @Nullable ColumnType declared(ArrowField field) {
    return switch (field.layout()) {
      case STRUCT -> {
        List<Column> columns = declaredIn(field);
        yield columns.isEmpty() ? null : new ColumnType.Struct(columns);
      }
      case LIST, FIXED_LIST -> {
        ColumnType element = declared(field.children().get(0));
        yield element == null ? null : new ColumnType.ArrayOf(element, true);
      }
      case MAP -> {
        List<ArrowField> entry = field.children().get(0).children();
        ColumnType key = declared(entry.get(0));
        ColumnType value = declared(entry.get(1));
        yield key == null && value == null
            ? null
            : new ColumnType.MapOf(
                Objects.requireNonNullElse(key, ANY), Objects.requireNonNullElse(value, ANY), true);
      }
      default -> field.type().declared();
    };
  }
}

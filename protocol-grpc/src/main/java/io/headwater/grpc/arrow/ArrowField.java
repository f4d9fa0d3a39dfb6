package io.headwater.grpc.arrow;

import io.headwater.core.schema.ColumnType;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column of a stream's schema, or a part of one.
 *
 * @param key the name as a JSON key, with its quotes and its colon
 */
record ArrowField(String name, byte[] key, FieldType type, List<ArrowField> children) {
  /** Which buffers and children an array has. */
  enum Layout {
    NULL,
    BITS,
    FIXED,
    TEXT,
    BINARY,
    TEXT_VIEW,
    BINARY_VIEW,
    LIST,
    FIXED_LIST,
    MAP,
    STRUCT,
    VARIANT;

    boolean isNested() {
      return compareTo(LIST) >= 0;
    }
  }

  /** Writes a value of fixed width as JSON. */
  interface FixedWriter {
    void write(ByteBuffer values, int at, JsonBuffer out);
  }

  /**
   * A field's type.
   *
   * @param width the bytes of a value or an offset, or the elements of a list of fixed size
   * @param writer present if the layout is {@code FIXED}
   * @param declared the type in a table's terms, if its JSON does not show it
   */
  record FieldType(
      Layout layout, int width, @Nullable FixedWriter writer, @Nullable ColumnType declared) {
    static FieldType of(Layout layout, int width) {
      return new FieldType(layout, width, null, null);
    }

    static FieldType fixed(int width, FixedWriter writer) {
      return new FieldType(Layout.FIXED, width, writer, null);
    }

    FieldType declaredAs(ColumnType type) {
      return new FieldType(layout, width, writer, type);
    }
  }

  Layout layout() {
    return type.layout();
  }
}

package io.headwater.grpc.arrow;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One field's values in a batch. {@link ArrayReader} has checked that every slot can be read.
 *
 * @param validity null if no slot is null
 * @param values the bits, values, offsets or views
 * @param data the bytes that offsets or views point into
 * @param children of a struct, only those that can have a value
 */
record ArrowArray(
    ArrowField field,
    int length,
    @Nullable ByteBuffer validity,
    ByteBuffer values,
    List<ByteBuffer> data,
    List<ArrowArray> children) {
  static final int VIEW_BYTES = 16;

  /** A view holds a value of up to this length itself. */
  static final int MAX_INLINE_BYTES = 12;

  boolean isNull(int slot) {
    return field.layout() == ArrowField.Layout.NULL || (validity != null && !bit(validity, slot));
  }

  boolean isTrue(int slot) {
    return bit(values, slot);
  }

  /** Where a slot's bytes or elements begin, and so where those of the slot before it end. */
  long offset(int slot) {
    int width = field.type().width();
    return field.layout() == ArrowField.Layout.FIXED_LIST
        ? (long) slot * width
        : ArrowTypes.signed(values, slot * width, width);
  }

  /** A slot's text or binary value. */
  ByteBuffer bytes(int slot) {
    if (field.type().width() != VIEW_BYTES) {
      int start = (int) offset(slot);
      return data.get(0).slice(start, (int) offset(slot + 1) - start);
    }
    // A view is a length, and then the value, or its prefix, its buffer and its offset.
    int at = slot * VIEW_BYTES;
    int size = values.getInt(at);
    return size <= MAX_INLINE_BYTES
        ? values.slice(at + 4, size)
        : data.get(values.getInt(at + 8)).slice(values.getInt(at + 12), size);
  }

  private static boolean bit(ByteBuffer bitmap, int slot) {
    return (bitmap.get(slot / Byte.SIZE) & (1 << (slot % Byte.SIZE))) != 0;
  }
}

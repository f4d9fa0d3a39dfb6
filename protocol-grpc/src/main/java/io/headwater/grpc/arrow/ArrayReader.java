package io.headwater.grpc.arrow;

import static io.headwater.core.model.Refusal.undecodable;

import io.headwater.core.model.Refusal;
import io.headwater.grpc.arrow.ArrowField.Layout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.RecordBatch;

/** Gives each field of a schema its part of a batch, and checks all lengths and offsets. */
final class ArrayReader {
  /** How many values an array may have beyond the batch's bits, since some types take none. */
  static final int FREE_SLOTS = 65_536;

  /** The most data buffers that a batch's views may have, since even an empty one takes memory. */
  static final int MAX_VIEW_BUFFERS = 65_536;

  private static final ByteBuffer NONE = ByteBuffer.allocate(0);

  private final RecordBatch batch;
  private final BatchBuffers buffers;
  private final long maxSlots;
  private int nextNode;
  private int nextView;
  private int viewBuffers;
  private long leastJsonBytes;

  /** The top-level column that is being read. */
  private String column = "";

  /** What an array is to its parent. Only a member's name is written. */
  private enum Role {
    MEMBER,
    ELEMENT,
    ENTRIES
  }

  ArrayReader(RecordBatch batch, BatchBuffers buffers, int requestBytes) {
    this.batch = batch;
    this.buffers = buffers;
    this.maxSlots = Math.min(requestBytes, FREE_SLOTS + Byte.SIZE * buffers.bytes());
  }

  /** Reads the whole batch, as a struct of its columns. */
  ArrowArray read(ArrowField row) throws Refusal {
    int rows = slots(batch.length());
    List<ArrowArray> columns = new ArrayList<>();
    for (ArrowField field : row.children()) {
      column = field.name();
      columns.add(array(field, Role.MEMBER));
      require(columns.get(columns.size() - 1).length() == rows, "another length than its batch");
    }
    if (nextNode != batch.nodesLength() || buffers.remaining() != 0) {
      throw undecodable("the batch has more arrays or buffers than its schema needs");
    }
    return new ArrowArray(row, rows, null, NONE, List.of(), withValues(columns));
  }

  /** The size of the rows' keys and shared strings, which is what can make their JSON large. */
  long leastJsonBytes() {
    return leastJsonBytes;
  }

  private ArrowArray array(ArrowField field, Role role) throws Refusal {
    if (nextNode >= batch.nodesLength()) {
      throw undecodable("the batch has fewer arrays than its schema needs");
    }
    FieldNode node = batch.nodes(nextNode++);
    int length = slots(node.length());
    Layout layout = field.layout();
    if (layout == Layout.NULL) {
      return new ArrowArray(field, length, null, NONE, List.of(), List.of());
    }
    long nulls = node.nullCount();
    require(nulls >= 0 && nulls <= length, "a wrong count of nulls");
    leastJsonBytes += (length - nulls) * (role == Role.MEMBER ? field.key().length + 1 : 1);
    ByteBuffer validity = buffer(nulls == 0 ? 0 : bitmapBytes(length));
    ByteBuffer values = values(field, length);
    List<ByteBuffer> data = data(layout);
    boolean isObject = layout == Layout.STRUCT && role != Role.ENTRIES;
    Role inner = isObject ? Role.MEMBER : layout == Layout.MAP ? Role.ENTRIES : Role.ELEMENT;
    List<ArrowArray> children = new ArrayList<>();
    for (ArrowField child : field.children()) {
      children.add(array(child, inner));
    }
    ArrowArray array =
        new ArrowArray(
            field,
            length,
            nulls == 0 ? null : validity,
            values,
            data,
            isObject ? withValues(children) : children);
    check(array, children);
    return array;
  }

  private ByteBuffer values(ArrowField field, int length) throws Refusal {
    long width = field.type().width();
    return switch (field.layout()) {
      case BITS -> buffer(bitmapBytes(length));
      case FIXED, TEXT_VIEW, BINARY_VIEW -> buffer(length * width);
      // Some writers give an empty array no offset at all.
      case TEXT, BINARY, LIST, MAP -> buffer(length == 0 ? 0 : (length + 1L) * width);
      case NULL, FIXED_LIST, STRUCT, VARIANT -> NONE;
    };
  }

  private List<ByteBuffer> data(Layout layout) throws Refusal {
    long count = layout == Layout.TEXT || layout == Layout.BINARY ? 1 : 0;
    if (layout == Layout.TEXT_VIEW || layout == Layout.BINARY_VIEW) {
      require(nextView < batch.variadicBufferCountsLength(), "no count of its buffers");
      count = batch.variadicBufferCounts(nextView++);
      require(count >= 0 && count <= MAX_VIEW_BUFFERS - viewBuffers, "too many buffers");
      viewBuffers += (int) count;
    }
    List<ByteBuffer> data = new ArrayList<>();
    while (data.size() < count) {
      data.add(buffers.next());
    }
    return data;
  }

  private void check(ArrowArray array, List<ArrowArray> children) throws Refusal {
    switch (array.field().layout()) {
      case TEXT, BINARY -> checkOffsets(array, array.data().get(0).limit());
      case LIST, MAP, FIXED_LIST -> checkOffsets(array, children.get(0).length());
      case TEXT_VIEW, BINARY_VIEW -> checkViews(array);
      case STRUCT, VARIANT ->
          require(
              children.stream().allMatch(child -> child.length() >= array.length()),
              "a field that is shorter than its struct");
      case NULL, BITS, FIXED -> {}
    }
  }

  /** Offsets that never fall also mean that no two slots share their elements. */
  private void checkOffsets(ArrowArray array, int end) throws Refusal {
    if (array.length() == 0) {
      return;
    } else if (array.field().layout() == Layout.FIXED_LIST) {
      require(array.offset(array.length()) <= end, "fewer elements than its lists need");
      return;
    }
    long previous = 0;
    for (int slot = 0; slot <= array.length(); slot++) {
      long offset = array.offset(slot);
      require(offset >= previous && offset <= end, "an offset that falls, or lies past its values");
      previous = offset;
    }
  }

  private void checkViews(ArrowArray array) throws Refusal {
    try {
      for (int slot = 0; slot < array.length(); slot++) {
        leastJsonBytes += array.isNull(slot) ? 0 : array.bytes(slot).limit();
      }
    } catch (IndexOutOfBoundsException e) {
      require(false, "a view that lies outside its buffers");
    }
  }

  /** Leaves out the fields of the Null type, which would cost time for each row and no bytes. */
  private static List<ArrowArray> withValues(List<ArrowArray> fields) {
    return fields.stream().filter(array -> array.field().layout() != Layout.NULL).toList();
  }

  private ByteBuffer buffer(long neededBytes) throws Refusal {
    ByteBuffer buffer = buffers.next();
    require(buffer.limit() >= neededBytes, "a buffer that is too short for its values");
    return buffer;
  }

  private int slots(long claimed) throws Refusal {
    if (claimed < 0) {
      throw undecodable("the batch has a negative length");
    } else if (claimed > maxSlots) {
      throw new Refusal(
          Refusal.Kind.TOO_LARGE,
          "the batch claims %d rows or elements, and the limit for one of its size is %d"
              .formatted(claimed, maxSlots));
    }
    return (int) claimed;
  }

  private static long bitmapBytes(int slots) {
    return (slots + 7L) / Byte.SIZE;
  }

  private void require(boolean isSound, String what) throws Refusal {
    if (!isSound) {
      throw SchemaReader.refusal(column, "has " + what);
    }
  }
}

package io.headwater.zerobus.arrow;

import io.headwater.core.schema.ColumnType;

/** Values of any length. Offsets say where each slot's bytes or elements start and end. */
abstract class VariableSizeBuilder extends ColumnBuilder {
  final MessageSize size;
  private final LittleEndianBuffer offsets = new LittleEndianBuffer();
  private final int offsetWidth;
  private int end;

  VariableSizeBuilder(ColumnPart part, boolean nullable, int offsetWidth, MessageSize size) {
    super(part, nullable);
    this.size = size;
    this.offsetWidth = offsetWidth;
    offsets.add(0, offsetWidth);
  }

  /** An offset, and a byte for the slot's bit in the validity bitmap. */
  @Override
  final int slotBytes() {
    return offsetWidth + 1;
  }

  /** The builder for an array's elements or a map's values. */
  final ColumnBuilder elementsOf(ColumnType type) throws NotEncodableException {
    if (type instanceof ColumnType.ArrayOf || type instanceof ColumnType.MapOf) {
      throw part.refusal("and Zerobus takes no array or map directly inside one as Arrow");
    }
    return ColumnBuilder.of(new ColumnPart(part.path() + "[]", type), false, size);
  }

  final void endSlotAt(int newEnd) {
    end = newEnd;
    offsets.add(end, offsetWidth);
  }

  @Override
  final void addFillers(int count) {
    offsets.repeat(end, offsetWidth, count);
  }

  @Override
  final void writeValues(int slots, RecordBatchWriter writer) {
    writer.buffer(offsets.array(), (slots + 1) * offsetWidth);
    writeContent(offsets.intAt(slots * offsetWidth), writer);
  }

  /** Writes the first bytes or elements, which the offsets point into. */
  abstract void writeContent(int count, RecordBatchWriter writer);
}

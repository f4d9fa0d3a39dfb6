package io.headwater.zerobus.arrow;

/** Values that all have the same number of bytes. */
abstract class FixedWidthBuilder extends ColumnBuilder {
  final int width;
  final LittleEndianBuffer values = new LittleEndianBuffer();

  FixedWidthBuilder(ColumnPart part, boolean nullable, int width) {
    super(part, nullable);
    this.width = width;
  }

  @Override
  final int slotBytes() {
    return width + 1;
  }

  @Override
  final void addFillers(int count) {
    values.repeat(0, width, count);
  }

  @Override
  final void writeValues(int slots, RecordBatchWriter writer) {
    writer.buffer(values.array(), slots * width);
  }
}

package io.headwater.zerobus.arrow;

import io.headwater.core.json.PlainJson.Kind;
import java.util.BitSet;

/** BOOLEAN, as one bit for each slot. */
final class BooleanBuilder extends ColumnBuilder {
  private final BitSet values = new BitSet(0);

  BooleanBuilder(ColumnPart part) {
    super(part);
  }

  @Override
  int slotBytes() {
    return 1;
  }

  @Override
  void addScalar(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
    requireType(kind == Kind.BOOLEAN);
    values.set(length(), text[start] == 't');
  }

  @Override
  void writeValues(int slots, RecordBatchWriter writer) {
    writer.bitmap(values.get(0, slots), slots);
  }
}

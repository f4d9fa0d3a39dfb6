package io.headwater.zerobus.arrow;

import com.fasterxml.jackson.core.JsonParser;
import io.headwater.core.json.PlainJson.Kind;

/** A nullable column that the stream's schema leaves out. It takes only nulls. */
final class OmittedColumn extends ColumnBuilder {
  OmittedColumn(ColumnPart part) {
    super(part, true);
  }

  @Override
  int slotBytes() {
    return 0;
  }

  @Override
  void addScalar(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
    throw refusal();
  }

  @Override
  void addNested(JsonParser parser) throws NotEncodableException {
    throw refusal();
  }

  @Override
  void addFillers(int count) {}

  @Override
  void write(int slots, RecordBatchWriter writer) {}

  @Override
  void writeValues(int slots, RecordBatchWriter writer) {}

  /** For any column but the rescue column, the encoder offers a wider one instead. */
  private NotEncodableException refusal() {
    return part.refusal("and a row has a value for it although it is the rescue column");
  }
}

package io.headwater.zerobus.arrow;

import io.headwater.core.json.PlainJson.Kind;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.Arrays;
import java.util.Base64;

/** STRING, and BINARY, which fitting has made standard base64. */
final class BytesBuilder extends ColumnBuilder {
  private final Offsets offsets = new Offsets(Long.BYTES);
  private final Bytes data = new Bytes();
  private final MessageSize size;

  BytesBuilder(Part part, boolean nullable, MessageSize size) {
    super(part, nullable);
    this.size = size;
  }

  @Override
  int slotBytes() {
    return offsets.slotBytes();
  }

  @Override
  void addScalar(Kind kind, byte[] text, int start, int end) throws NotEncodableException {
    if (kind != Kind.TEXT) {
      throw part.wrongType();
    }
    if (part.type() == Scalar.STRING) {
      add(text, start, end - start);
      return;
    }
    try {
      byte[] decoded = Base64.getDecoder().decode(Arrays.copyOfRange(text, start, end));
      add(decoded, 0, decoded.length);
    } catch (IllegalArgumentException e) {
      throw part.rowHas("text for it that is not base64");
    }
  }

  private void add(byte[] bytes, int start, int length) throws NotEncodableException {
    size.add(length);
    offsets.endSlotAt(data.add(bytes, start, length).size());
  }

  /** Fills the next slot with a part of a Variant, whose size the caller has counted. */
  void appendRaw(byte[] bytes, int length) {
    offsets.endSlotAt(data.add(bytes, 0, length).size());
  }

  @Override
  void addFillers(int count) {
    offsets.addEmptySlots(count);
  }

  @Override
  void writeValues(int slots, RecordBatchWriter writer) {
    writer.buffer(data.array(), offsets.write(slots, writer));
  }
}

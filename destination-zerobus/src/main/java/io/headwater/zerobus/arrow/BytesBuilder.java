package io.headwater.zerobus.arrow;

import io.headwater.core.json.PlainJson.Kind;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.Arrays;
import java.util.Base64;

/** STRING, and BINARY, which fitting has made standard base64. */
final class BytesBuilder extends VariableSizeBuilder {
  private final LittleEndianBuffer data = new LittleEndianBuffer();

  BytesBuilder(ColumnPart part, boolean nullable, MessageSize size) {
    super(part, nullable, Long.BYTES, size);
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
    addUncounted(bytes, start, length);
  }

  /** Fills the next slot with bytes whose size the caller has counted. */
  void addUncounted(byte[] bytes, int start, int length) {
    endSlotAt(data.add(bytes, start, length).size());
  }

  @Override
  void writeContent(int count, RecordBatchWriter writer) {
    writer.buffer(data.array(), count);
  }
}

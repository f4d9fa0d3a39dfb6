package io.headwater.zerobus.arrow;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.schema.ColumnType;
import java.io.IOException;

/** ARRAY, as offsets into one array of all the elements. */
final class ListBuilder extends ColumnBuilder {
  private final Offsets offsets = new Offsets(Integer.BYTES);
  private final ColumnBuilder elements;
  private final int elementBytes;
  private final MessageSize size;

  ListBuilder(Part part, boolean nullable, ColumnType element, MessageSize size) {
    super(part, nullable);
    this.size = size;
    elements = ColumnBuilder.of(new Part(part.path() + "[]", element), false, size);
    elementBytes = elements.slotBytes();
  }

  @Override
  int slotBytes() {
    return offsets.slotBytes();
  }

  @Override
  void addNested(JsonParser parser) throws IOException, NotEncodableException {
    if (!parser.isExpectedStartArrayToken()) {
      throw part.wrongType();
    }
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      size.add(elementBytes);
      elements.append(parser);
    }
    offsets.endSlotAt(elements.length());
  }

  @Override
  void addFillers(int count) {
    offsets.addEmptySlots(count);
  }

  @Override
  void writeValues(int slots, RecordBatchWriter writer) {
    elements.write(offsets.write(slots, writer), writer);
  }
}

package io.headwater.zerobus.arrow;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.schema.ColumnType;
import java.io.IOException;

/** ARRAY, as offsets into one array of all the elements. */
final class ListBuilder extends VariableSizeBuilder {
  private final ColumnBuilder elements;
  private final int elementBytes;

  ListBuilder(ColumnPart part, boolean nullable, ColumnType element, MessageSize size)
      throws NotEncodableException {
    super(part, nullable, Integer.BYTES, size);
    elements = elementsOf(element);
    elementBytes = elements.slotBytes();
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
    endSlotAt(elements.length());
  }

  @Override
  void writeContent(int count, RecordBatchWriter writer) {
    elements.write(count, writer);
  }
}

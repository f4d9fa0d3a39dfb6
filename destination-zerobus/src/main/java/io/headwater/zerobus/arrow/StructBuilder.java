package io.headwater.zerobus.arrow;

import com.fasterxml.jackson.core.JsonParser;
import io.headwater.core.schema.ColumnType;
import java.io.IOException;

/** STRUCT, whose fields each have a slot for every one of its own. */
final class StructBuilder extends ColumnBuilder {
  private final FieldBuilders fields;

  StructBuilder(ColumnPart part, boolean nullable, ColumnType.Struct struct, MessageSize size)
      throws NotEncodableException {
    super(part, nullable);
    fields = new FieldBuilders(part.path() + ".", struct, field -> true, size);
  }

  @Override
  int slotBytes() {
    return fields.slotBytes() + 1;
  }

  @Override
  void addNested(JsonParser parser) throws IOException, NotEncodableException {
    if (!parser.isExpectedStartObjectToken()) {
      throw part.wrongType();
    }
    fields.appendMembers(length(), parser);
    fields.requireNotNull(length());
  }

  @Override
  void addFillers(int count) {}

  @Override
  void writeValues(int slots, RecordBatchWriter writer) {
    fields.write(slots, writer);
  }
}

package io.headwater.zerobus.arrow;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.PlainJson;
import java.io.IOException;

/** Collects the rows of one message. */
final class MessageBuilder {
  private final MessageSize size = new MessageSize();
  private final StructBuilder columns;
  private final int slotBytes;
  private int rows;
  private long bytes;

  MessageBuilder(SentColumns sent) throws NotEncodableException {
    ColumnPart row = new ColumnPart("", sent.schema().row(), false, size);
    columns = new StructBuilder(row, "", sent::contains);
    slotBytes = columns.fieldBytes();
  }

  /** Adds a row, or returns false if the message is full and must end. The first always fits. */
  boolean add(byte[] json) throws NotEncodableException {
    MessageSize.requireRowOf(json.length);
    size.startRow();
    size.add(slotBytes);
    read(json);
    columns.requireNotNull(rows);
    if (rows > 0 && size.bytes() > MessageSize.MAX_MESSAGE_BYTES) {
      return false;
    }
    rows++;
    bytes = size.bytes();
    return true;
  }

  ArrowMessage build() {
    try (RecordBatchWriter writer = new RecordBatchWriter(bytes)) {
      columns.writeValues(rows, writer);
      return writer.finish(rows);
    }
  }

  /** Reads a row's plain members directly, and leaves the rest to Jackson. */
  private void read(byte[] json) throws NotEncodableException {
    PlainJson member = new PlainJson(json);
    int read = 0;
    while (member.next() && member.kind() != PlainJson.Kind.NESTED) {
      columns.appendMember(rows, member, json);
      read++;
    }
    if (!member.wasPlain()) {
      readWithJackson(json, read);
    }
  }

  private void readWithJackson(byte[] json, int skippedMembers) throws NotEncodableException {
    try (JsonParser parser = JsonParsers.CHECKED.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw notAnObject();
      }
      for (int i = 0; i < skippedMembers; i++) {
        parser.nextValue();
      }
      columns.appendMembers(rows, parser);
      if (parser.nextToken() != null) {
        throw notAnObject();
      }
    } catch (IOException e) {
      throw notAnObject();
    }
  }

  private static NotEncodableException notAnObject() {
    return new NotEncodableException("a row is not one JSON object");
  }
}

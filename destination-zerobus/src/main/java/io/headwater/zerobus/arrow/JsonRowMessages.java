package io.headwater.zerobus.arrow;

import io.headwater.core.arrow.FlightData;
import io.headwater.core.destination.RelayedTimes;
import io.headwater.core.destination.Row;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import java.util.ArrayList;
import java.util.List;

/** Encodes rows as one column of JSON text, for another gateway that has no columns to show. */
final class JsonRowMessages {
  static final Column COLUMN =
      new Column(FlightData.JSON_ROW_COLUMN, ColumnType.Scalar.STRING, false);

  private JsonRowMessages() {}

  static List<ArrowMessage> of(List<Row> plain) {
    List<byte[]> rows = plain.stream().map(RelayedTimes::write).toList();
    List<ArrowMessage> messages = new ArrayList<>();
    for (int next = 0; next < rows.size(); ) {
      LittleEndianBuffer offsets = new LittleEndianBuffer().add(0, Long.BYTES);
      LittleEndianBuffer text = new LittleEndianBuffer();
      int first = next;
      do {
        byte[] json = rows.get(next++);
        offsets.add(text.add(json, 0, json.length).size(), Long.BYTES);
      } while (next < rows.size()
          && offsets.size() + text.size() + Long.BYTES + rows.get(next).length
              <= MessageSize.MAX_MESSAGE_BYTES);
      try (RecordBatchWriter writer = new RecordBatchWriter(offsets.size() + text.size())) {
        writer.nodeWithoutNulls(next - first);
        writer.buffer(offsets.array(), offsets.size());
        writer.buffer(text.array(), text.size());
        messages.add(writer.finish(next - first));
      }
    }
    return messages;
  }
}

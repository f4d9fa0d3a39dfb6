package io.headwater.core.format.opcua;

import com.google.common.primitives.Longs;
import io.headwater.core.format.MeasurementFormat;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.List;

/**
 * The JSON that an OPC UA source makes of a node's change. The source names it by its content type,
 * so that {@code time} is a timestamp and the event's time with no key on the route.
 */
public enum OpcUaFormat implements MeasurementFormat {
  OPCUA;

  public static final String MEDIA_TYPE = "application/x-headwater-opcua";

  private static final List<Column> COLUMNS =
      MeasurementFormat.columnsWith(
              new Column("node_id", Scalar.STRING, true), new Column("status", Scalar.STRING, true))
          .stream()
          .filter(column -> !column.name().equals("data_value"))
          .toList();

  @Override
  public PayloadRecords decode(Payload payload) throws Refusal {
    PayloadRecords records = JsonFormat.split(payload.bytes(), payload);
    records.forEach(
        (from, offset, length) -> {
          JsonSlice time = new JsonSlice(from, offset, length).find(TIME);
          if (time == null || !time.isNumber() || Longs.tryParse(time.toString()) == null) {
            throw Refusal.undecodable("an OPC UA row needs a time, in microseconds since 1970");
          }
        });
    return records;
  }

  @Override
  public List<String> mediaTypes() {
    return List.of(MEDIA_TYPE);
  }

  @Override
  public boolean isText() {
    return false;
  }

  @Override
  public List<Column> fixedColumns() {
    return COLUMNS;
  }

  @Override
  public String eventTimeField() {
    return TIME;
  }
}

package io.headwater.core.format.sparkplug;

import io.headwater.core.format.FormatState;
import io.headwater.core.format.MeasurementFormat;
import io.headwater.core.format.Payload;
import io.headwater.core.format.PayloadRecords;
import io.headwater.core.model.Refusal;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.List;

/** Sparkplug B, whose data messages need the aliases that an earlier birth defined. */
public enum SparkplugFormat implements MeasurementFormat {
  SPARKPLUG;

  private static final List<Column> COLUMNS =
      MeasurementFormat.columnsWith(
          new Column("group_id", Scalar.STRING, true),
          new Column("node_id", Scalar.STRING, true),
          new Column("message_type", Scalar.STRING, true),
          new Column("seq", Scalar.BIGINT, true),
          new Column("datatype", Scalar.STRING, true),
          new Column("device_id", Scalar.STRING, true),
          new Column("is_historical", Scalar.BOOLEAN, true),
          new Column("properties", Scalar.VARIANT, true),
          new Column("dataset_value", Scalar.VARIANT, true));

  @Override
  public PayloadRecords decode(Payload payload) throws Refusal {
    return SparkplugDecoder.read(payload);
  }

  @Override
  public boolean isText() {
    return false;
  }

  @Override
  public boolean isControl(String source) {
    return SparkplugTopic.isControl(source);
  }

  @Override
  public List<Column> fixedColumns() {
    return COLUMNS;
  }

  @Override
  public FormatState newState(RecordQueue queue) {
    return new BirthRegistry(queue);
  }

  /** Most data needs its birth to decode, so this looks for a timestamp's or a metric's tag. */
  @Override
  public Resemblance resemblance(String source, byte[] sample) {
    if (!("/" + source).contains("/spBv1.0/")) {
      return Resemblance.NONE;
    }
    boolean hasTag = sample.length > 0 && (sample[0] == 0x08 || sample[0] == 0x12);
    return hasTag ? Resemblance.CERTAIN : Resemblance.SOURCE;
  }
}

package io.headwater.core.fit;

import io.headwater.core.destination.Row;
import io.headwater.core.model.Envelope;
import io.headwater.core.schema.OtlpTable;
import io.headwater.core.shape.OtlpRecords;
import io.headwater.core.shape.UnfitException;
import java.util.Set;

/**
 * Encodes an OTLP row whose table's schema is hidden. Other senders can write the destination's
 * encoding themselves, but Headwater makes these rows, and their layout is fixed.
 */
final class OtlpEncoding {
  private OtlpEncoding() {}

  /** Any other row comes back as it is. */
  static Row apply(ShapedRecord shapedRecord, Row row) throws UnfitException {
    Envelope envelope = shapedRecord.record().envelope();
    OtlpTable layout = OtlpRecords.covers(envelope) ? OtlpTable.ofSource(envelope.source()) : null;
    if (layout == null) {
      return row;
    }
    FitContext context =
        new FitContext(
            layout.schema(),
            shapedRecord.shaped().rules(),
            row.timestampFields(),
            shapedRecord.timeContext(),
            /* raw= */ false,
            /* tolerant= */ true);
    return new Row(RowFitter.row(row.json(), context, Set.of()).json(), row.timestampFields());
  }
}

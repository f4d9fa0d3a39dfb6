package io.headwater.core.fit;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.convert.TimeContext;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.shape.FitRules;

/**
 * A row that its route has shaped, and that is not yet fitted to a table.
 *
 * @param record with its time of receipt corrected
 */
public record ShapedRecord(
    QueuedRecord record, ClockHistory.Quality clock, Row row, FitRules rules) {
  ShapedRecord withRow(Row other) {
    return new ShapedRecord(record, clock, other, rules);
  }

  TimeContext timeContext() {
    Envelope envelope = record.envelope();

    // Zerobus's insert path, stream and MQTT topic are the table's name, which is given twice.
    boolean byZerobusApi =
        !rules.routed()
            && (envelope.sender().protocol().equals(Protocol.GRPC)
                || envelope.routing().namedTable().equalsIgnoreCase(envelope.source()));
    boolean clockIsSet = clock != ClockHistory.Quality.UNSYNCED;
    long received = envelope.receipt().wallMicros();
    return new TimeContext(received, clockIsSet, envelope.isUpload(), byZerobusApi);
  }
}

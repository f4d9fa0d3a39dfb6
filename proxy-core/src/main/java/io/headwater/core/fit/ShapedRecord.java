package io.headwater.core.fit;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.fit.convert.TimeContext;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Routing;
import io.headwater.core.shape.ShapedRow;

/**
 * A row that its route has shaped, and that is not yet fitted to a table.
 *
 * @param record with its time of receipt corrected
 */
public record ShapedRecord(QueuedRecord record, ClockHistory.Quality clock, ShapedRow shaped) {
  TimeContext timeContext() {
    Envelope envelope = record.envelope();
    Routing routing = envelope.routing();
    // Zerobus's insert path, stream and MQTT topic are the table's name, which is given twice.
    boolean byZerobusApi =
        !shaped.rules().routed()
            && (envelope.sender().protocol() == Protocol.GRPC
                || routing.namedTable().equalsIgnoreCase(envelope.source()));
    return new TimeContext(
        envelope.receipt().wallMicros(),
        clock != ClockHistory.Quality.UNSYNCED,
        envelope.isUpload(),
        byZerobusApi);
  }
}

package io.headwater.core.fit;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.shape.ShapedRow;

/**
 * A row that its route has shaped, and that is not yet fitted to a table.
 *
 * @param record with its time of receipt corrected
 */
public record ShapedRecord(QueuedRecord record, ClockHistory.Quality clock, ShapedRow shaped) {}

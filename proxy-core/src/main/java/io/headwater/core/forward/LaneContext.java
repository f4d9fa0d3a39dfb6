package io.headwater.core.forward;

import io.headwater.core.destination.Destination;
import io.headwater.core.forward.badrows.BadRowReporters;
import io.headwater.core.forward.batch.BatchReader;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.pacing.BudgetGate;
import io.headwater.core.forward.pacing.Pacer;
import io.headwater.core.forward.pacing.SendArbiter;
import io.headwater.core.forward.pacing.SendWindow;
import io.headwater.core.forward.pacing.StreamPool;
import io.headwater.core.forward.schema.SchemaCache;
import io.headwater.core.model.TableName;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * The objects that all the lanes of one destination share.
 *
 * @param isDraining whether no record may wait for its batch to fill
 * @param droppedFields how many fields routes have dropped from each table's rows
 */
record LaneContext(
    ForwardContext context,
    BatchReader reader,
    StreamPool pool,
    SendArbiter arbiter,
    Pacer pacer,
    BudgetGate budget,
    SchemaCache schemas,
    RetryCoordinator retries,
    HoldTracker holds,
    BadRowReporters badRows,
    BooleanSupplier isPaused,
    BooleanSupplier isDraining,
    Map<TableName, Long> droppedFields,
    ForwardObserver observer) {
  /** The most bytes of rows in a lane's next batch, under all the limits. */
  int maxBatchBytes(Lane lane, SendWindow window) {
    Destination destination = context.destination();
    int bytes = Math.min(context.settings().batchBytes(), destination.traits().maxBatchBytes());
    bytes = Math.min(bytes, destination.batchBytesAmong(pool.openStreams()));
    return Math.min(bytes, Math.min(budget.batchBytes(lane, window), arbiter.maxBytes(window)));
  }
}

package io.headwater.core.forward;

import io.headwater.core.clock.Scheduler;
import io.headwater.core.destination.Destination;
import io.headwater.core.forward.batch.BatchReader;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.forward.budget.BudgetGate;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.pacing.DrainRateLimiter;
import io.headwater.core.forward.pacing.Pacer;
import io.headwater.core.forward.pacing.SendArbiter;
import io.headwater.core.forward.pacing.SendWindow;
import io.headwater.core.forward.pacing.StreamLifetime;
import io.headwater.core.forward.pacing.StreamPool;
import io.headwater.core.forward.retry.HoldTracker;
import io.headwater.core.forward.retry.RetryCoordinator;
import io.headwater.core.forward.schema.SchemaCache;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** What all the lanes of one destination share. */
public record LaneContext(
    String name,
    Destination destination,
    ForwardSettings settings,
    RecordQueue queue,
    Scheduler scheduler,
    BatchReader reader,
    StreamPool pool,
    SendArbiter turns,
    Pacer pacer,
    DrainRateLimiter throttle,
    BudgetGate budget,
    BooleanSupplier paused,
    BooleanSupplier flushesAtOnce,
    RetryCoordinator retryTurns,
    StreamLifetime streamAge,
    HoldTracker troubles,
    SchemaCache schemas,
    Map<TableName, Long> droppedFields,
    ForwardObserver observer) {

  /** The most bytes of rows in a lane's next batch, by all that limits them. */
  int maxBatchBytes(Lane lane, SendWindow window) {
    return IntStream.of(
            settings.batchBytes(),
            destination.batchBytesAmong(pool.openStreams()),
            throttle.maxBytes(),
            budget.batchBytes(lane, window),
            pacer.batchBytes(window))
        .reduce(destination.traits().maxBatchBytes(), Math::min);
  }
}

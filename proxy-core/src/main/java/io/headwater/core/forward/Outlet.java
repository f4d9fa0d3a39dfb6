package io.headwater.core.forward;

import io.headwater.core.destination.Destination;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.vertx.core.Context;
import io.vertx.core.WorkerExecutor;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** What all the lanes of one destination share. */
record Outlet(
    String name,
    Destination destination,
    ForwardSettings settings,
    RecordQueue queue,
    Context context,
    WorkerExecutor worker,
    BatchReader reader,
    StreamPool pool,
    Throttle throttle,
    BooleanSupplier paused,
    StreamAge streamAge,
    Troubles troubles,
    SchemaCache schemas,
    Map<TableName, Long> droppedFields,
    ForwardObserver observer) {}

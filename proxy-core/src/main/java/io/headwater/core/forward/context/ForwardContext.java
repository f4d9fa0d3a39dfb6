package io.headwater.core.forward.context;

import io.headwater.core.clock.Scheduler;
import io.headwater.core.destination.Destination;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;

/**
 * One destination, with the queue that feeds it and the thread that forwards to it.
 *
 * @param name the destination's name in the config and in the queue
 */
public record ForwardContext(
    String name,
    Destination destination,
    ForwardSettings settings,
    RecordQueue queue,
    Scheduler scheduler) {
  /** The destination's durable progress. A commit may change it between any two calls. */
  public TableProgress progress(TableName table) {
    return queue.progress(name, table);
  }
}

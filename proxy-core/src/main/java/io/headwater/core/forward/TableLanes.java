package io.headwater.core.forward;

import io.headwater.core.forward.priority.PrioritySplit;
import io.headwater.core.model.TableName;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's lanes to one destination. There is always a front lane. With {@code live_first} a
 * second lane takes the backlog. An urgent lane takes high-priority records once any wait behind
 * lower ones.
 */
final class TableLanes {
  private final TableName table;
  private final LaneContext shared;
  private final PrioritySplit split;
  private final AtomicLong acceptedBatches = new AtomicLong();

  /** The lanes in stepping order. The list is replaced, never changed: a step may add a lane. */
  private List<Lane> lanes;

  private @Nullable Lane urgent;
  private boolean stopping;

  /** {@code hasBacklog} says that the table has records from before the forwarder started. */
  TableLanes(TableName table, LaneContext shared, boolean hasBacklog) {
    this.table = table;
    this.shared = shared;
    this.split = new PrioritySplit(shared.context(), this::isUrgentLaneBusy);
    Lane front = new Lane(this, shared, split.front, hasBacklog);
    this.lanes =
        shared.context().settings().draining().liveFirst()
            ? List.of(front, new Lane(this, shared, split.backlog, false))
            : List.of(front);
  }

  TableName table() {
    return table;
  }

  /** Counts the batches, on any of the lanes, from which the destination took a row. */
  AtomicLong acceptedBatches() {
    return acceptedBatches;
  }

  void step() {
    if (urgent == null && !stopping && needsUrgentLane()) {
      urgent = new Lane(this, shared, split.urgent, false);
      lanes = Stream.concat(Stream.of(urgent), lanes.stream()).toList();
    }
    forEach(Lane::step);
  }

  void forEach(Consumer<Lane> action) {
    lanes.forEach(action);
  }

  /** Stops the lanes from sending. Batches in flight can still be confirmed. */
  void stop() {
    stopping = true;
  }

  boolean isStopping() {
    return stopping;
  }

  /** Whether a lane may send. A probe may be another lane's record, so it travels alone. */
  boolean letsSend(Lane lane, boolean isProbe) {
    return lanes.stream()
        .allMatch(other -> other == lane || other.isAtRest() || !(isProbe || other.hasProbe()));
  }

  boolean isAtRest() {
    return lanes.stream().allMatch(Lane::isAtRest);
  }

  /** Stops the lanes if none has a stream, a record to send or anything to save. */
  boolean stopIfIdle() {
    // A paused lane keeps its last hold until it is stepped.
    step();
    boolean isIdle = lanes.stream().allMatch(Lane::isIdle);
    // Stop the lanes for good: an old lane's timer may fire after the table has new lanes.
    stopping |= isIdle;
    return isIdle;
  }

  private boolean needsUrgentLane() {
    return !shared.context().queue().priorities().areAllNormal()
        && split.urgent.unsent(shared.context().progress(table)) != null;
  }

  private boolean isUrgentLaneBusy() {
    return urgent != null && (!urgent.isAtRest() || shared.arbiter().isReader(urgent));
  }
}

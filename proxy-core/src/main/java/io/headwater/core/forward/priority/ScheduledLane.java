package io.headwater.core.forward.priority;

import io.headwater.core.model.Priority;
import io.headwater.core.model.TableName;

/** A lane, as the stream pool, the send arbiter and the budget see it. */
public interface ScheduledLane {
  TableName table();

  /** The next batch's priority, as of the lane's last step. A high batch has only high rows. */
  Priority priority();

  /** Whether the lane sends the backlog that new records have overtaken. */
  boolean isBacklogLane();

  /** Whether the lane's stream may open ahead of the others, which then make room on the link. */
  boolean mayOpenFirst();

  /** Does whatever work is due. A call with no work due is harmless. */
  void step();

  /** Offers the lane its turn for a stream. Returns true if the lane no longer needs one. */
  boolean declinesStream();

  /** Begins to open a stream, in the slot that the pool has given the lane. */
  void open();
}

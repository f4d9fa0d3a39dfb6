package io.headwater.core.forward.priority;

import io.headwater.core.model.Priority;
import io.headwater.core.model.TableName;

/** What the stream pool, the send arbiter and the budget know of a lane. */
public interface ScheduledLane {
  TableName table();

  /** The priority of its next batch, as of its last step. A high batch has only high records. */
  Priority priority();

  /** Whether it sends the backlog that new records have overtaken. */
  boolean isBacklogLane();

  /** Whether its stream may open ahead of the others, which then make room on the link. */
  boolean mayOpenFirst();

  /** Does what is due. It is harmless when nothing is. */
  void step();

  /** Its turn for a stream has come. Returns true if it has no use for one any more. */
  boolean declinesStream();

  /** Begins to open the stream that it was given a slot for. */
  void open();
}

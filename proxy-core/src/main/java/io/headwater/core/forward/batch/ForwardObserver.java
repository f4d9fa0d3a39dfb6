package io.headwater.core.forward.batch;

import io.headwater.core.fit.ShapedRecord;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Origin;
import io.headwater.core.model.Sender;
import java.util.List;
import java.util.Set;

/** An observer of the records that a forwarder reads. No call may block. */
public interface ForwardObserver {
  /** A record was shaped, perhaps not for the first time. Runs on the forwarder's worker. */
  default void drafted(ShapedRecord draft) {}

  /** Reports fields that an answered batch dropped for lack of columns. On the event loop. */
  default void droppedFields(Origin origin, long fields) {}

  /**
   * The destination has answered for a batch. Runs on the event loop.
   *
   * @param delivered the senders of the rows that it took
   * @param rowBytes the size of the rows that were sent, as JSON
   */
  default void settled(Set<Sender> delivered, long rowBytes, List<DeadLetter> letters) {}
}

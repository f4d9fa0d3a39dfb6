package io.headwater.core.derive;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.queue.DerivedCursors;
import io.headwater.core.queue.RecordQueue;
import java.util.List;

/**
 * What all derived tables of a gateway work with.
 *
 * @param rowMaker only its shaping is used
 * @param destinations the names of all the gateway's destinations
 * @param stateBytes the most heap for the state of all derived tables together
 */
public record DeriveContext(
    RecordQueue queue,
    DerivedCursors cursors,
    RowMaker rowMaker,
    String gatewayId,
    List<String> destinations,
    long stateBytes) {

  /** The state may take a third of the heap. It is stored too, so also a quarter of the queue. */
  public static long stateBytesFor(long heapBytes, long queueBytes) {
    return Math.min(heapBytes / 3, queueBytes / 4);
  }

  MachineClock clock() {
    return rowMaker.clock().machine();
  }
}

package io.headwater.core.forward;

import io.headwater.core.queue.SequenceRange;

/**
 * Finds bad rows when the destination says only that some unconfirmed row was bad.
 *
 * <p>It sends one batch at a time until one fails, then halves that batch. Only a failure costs a
 * stream, so a bad row costs at most two more than the logarithm of a batch's size. After a find,
 * batches grow again from one row, which keeps a run of bad rows at one stream each.
 */
final class BadRowSearch {
  private final int batchRecords;

  /** The last record that was in flight at a rejection. */
  private long suspectEnd;

  /** The last record of a batch that was rejected when alone in flight. */
  private long guiltyEnd;

  private long probeRecords;

  BadRowSearch(int batchRecords) {
    this.batchRecords = batchRecords;
    this.probeRecords = batchRecords;
  }

  /** Whether the batch that starts here must be alone in flight. */
  boolean isCareful(long first) {
    return first <= suspectEnd || probeRecords < batchRecords;
  }

  /** The most records in the batch that starts here. */
  int maxRecords(long first) {
    return (int) (first <= guiltyEnd ? (guiltyEnd - first + 2) / 2 : probeRecords);
  }

  void confirmed() {
    probeRecords = Math.min(batchRecords, 2 * probeRecords);
  }

  /**
   * Takes a rejection of what was in flight, and says whether that proves its one row bad. A first
   * rejection never does: an old stream may not know a column that the table has gained.
   */
  boolean proves(SequenceRange inFlight, int batches, int rows) {
    boolean rejectedBefore = inFlight.last() <= suspectEnd;
    suspectEnd = Math.max(suspectEnd, inFlight.last());
    if (rows == 1 && rejectedBefore) {
      guiltyEnd = 0;
      probeRecords = 1;
      return true;
    }
    if (batches == 1) {
      guiltyEnd = inFlight.last();
    }
    return false;
  }
}

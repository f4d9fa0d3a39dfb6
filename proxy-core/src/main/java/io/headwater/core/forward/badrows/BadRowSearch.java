package io.headwater.core.forward.badrows;

import io.headwater.core.queue.SequenceRange;

/**
 * Finds bad rows when the destination says only that some unconfirmed row was bad.
 *
 * <p>It sends one batch at a time until one fails, then splits that batch: at the rows that look
 * unusual, or else evenly. Each bad row is added to a {@link RowProfile}, so that later rows like
 * it go alone at once, and the rows between them in one batch. One batch at a time keeps the order,
 * and makes no duplicate on a server that stores batches which it does not acknowledge. Only a
 * server that the {@link AckOrderDetector} trusts gets a suspect while the batch ahead is still in
 * flight.
 */
final class BadRowSearch {
  /** After a bad row, the scan goes on for this many times the gap since the bad row before. */
  private static final int WATCHED_GAPS = 8;

  private static final long MAX_WATCHED_RECORDS = 200_000;

  /** After a bad row, this many batches go one at a time, in case another bad row is near. */
  private static final int ONE_AT_A_TIME_BATCHES = 12;

  private final int batchRecords;
  private final RowProfile profile = new RowProfile();

  /** The last record that was in flight at a rejection. */
  private long rejectedWindowEnd;

  /** The last record of a batch that was rejected when alone in flight. */
  private long rejectedBatchEnd;

  private long oneAtATimeEnd;
  private int oneAtATimeBatchesLeft;
  private long watchedEnd;
  private long nextSuspect;
  private long lastBad;
  private long lastGap;

  /** The predicted next bad row, if bad rows that look normal come at a steady distance. */
  private long expectedBad;

  /** The last bad row that was not predicted, and the usual distance between such rows. */
  private long lastUnpredicted;

  private long unpredictedGap;

  BadRowSearch(int batchRecords) {
    this.batchRecords = batchRecords;
  }

  /** Whether the batch that starts at this sequence must be alone in flight. */
  boolean goesAlone(long first) {
    return first <= oneAtATimeEnd || (oneAtATimeBatchesLeft > 0 && first <= lastBad + batchRecords);
  }

  boolean wasRejected(long sequence) {
    return sequence <= rejectedWindowEnd;
  }

  /** The most records in the batch from this sequence: few, while bad rows are unpredicted. */
  int maxRecords(long first) {
    if (first <= rejectedBatchEnd) {
      return (int) Math.min(batchRecords, rejectedBatchEnd - first + 1);
    }
    long likelyGood = Math.max(2 * unpredictedGap / 3, first - lastUnpredicted);
    return unpredictedGap == 0
        ? batchRecords
        : (int) Math.max(1, Math.min(batchRecords, likelyGood));
  }

  /** Chooses the next batch. With {@code isolatesNewRows}, even an untried suspect goes alone. */
  BatchChoice.Chooser chooser(SequenceRange unsent, boolean isolatesNewRows) {
    if (unsent.first() > Math.max(oneAtATimeEnd, watchedEnd)) {
      return BatchChoice.plain(unsent, BatchChoice.Role.ORDINARY);
    }
    long rejectedEnd =
        unsent.first() <= rejectedBatchEnd ? Math.min(rejectedBatchEnd, unsent.last()) : 0;
    long isolatedEnd = isolatesNewRows ? Long.MAX_VALUE : rejectedWindowEnd;
    long expected = expectedBad;
    long end = rejectedEnd == 0 ? unsent.last() : rejectedEnd;
    long last = unsent.first() == nextSuspect ? nextSuspect : end;
    return BatchChoice.screening(
        new SequenceRange(unsent.first(), last),
        rejectedEnd,
        profile,
        (row, features) ->
            row.sequence() <= isolatedEnd
                && (row.sequence() == expected || profile.isSuspect(features)));
  }

  BatchChoice.Chooser likelyProbe(SequenceRange wanted) {
    return BatchChoice.likelyProbe(wanted, profile);
  }

  /** Batches go one at a time until the suspect has its answer. */
  void expect(long suspect) {
    nextSuspect = suspect;
    oneAtATimeEnd = Math.max(oneAtATimeEnd, suspect);
  }

  void accepted(BatchChoice.Features features) {
    oneAtATimeBatchesLeft = Math.max(0, oneAtATimeBatchesLeft - 1);
    profile.accepted(features.informative(), RowFeatures.keysOf(features.firstRow()));
  }

  void rejected(SequenceRange inFlight, int batches) {
    rejectedWindowEnd = Math.max(rejectedWindowEnd, inFlight.last());
    oneAtATimeEnd = Math.max(oneAtATimeEnd, rejectedWindowEnd);
    if (batches == 1) {
      rejectedBatchEnd = inFlight.last();
    }
  }

  /** Learns from a row that became a dead letter. */
  void found(long sequence, long[] features, boolean wasSuspect) {
    long gap = lastBad == 0 ? 0 : sequence - lastBad;
    expectedBad = gap == lastGap && !profile.isSuspect(features) ? sequence + gap : 0;
    profile.rejected(features);
    if (!wasSuspect) {
      long distance =
          lastUnpredicted == 0 ? 0 : Math.min(2L * batchRecords, sequence - lastUnpredicted);
      unpredictedGap =
          unpredictedGap == 0 ? distance : Math.max(1, (2 * unpredictedGap + distance) / 3);
      lastUnpredicted = sequence;
    }
    lastBad = sequence;
    lastGap = gap;
    rejectedBatchEnd = 0;
    oneAtATimeBatchesLeft = ONE_AT_A_TIME_BATCHES;
    long watched = Math.min(MAX_WATCHED_RECORDS, WATCHED_GAPS * gap);
    oneAtATimeEnd = Math.max(oneAtATimeEnd, sequence + Math.min(batchRecords, watched));
    watchedEnd = Math.max(watchedEnd, sequence + Math.max(batchRecords, watched));
  }
}

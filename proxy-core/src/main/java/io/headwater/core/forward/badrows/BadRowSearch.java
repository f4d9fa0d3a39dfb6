package io.headwater.core.forward.badrows;

import io.headwater.core.queue.SequenceRange;

/**
 * Finds bad rows when the destination says only that some unconfirmed row was bad.
 *
 * <p>It sends one batch at a time until one fails, then splits that batch: at the rows that look
 * unusual, or else evenly. Each find teaches a {@link RowProfile}, so that later rows of the same
 * look go alone at once, and the rows between them in one batch. One batch at a time keeps the
 * order, and makes no duplicate on a server that stores batches which it does not acknowledge. Only
 * a server with an {@link AckOrderDetector} gets a suspect while the batch ahead is still in
 * flight.
 */
final class BadRowSearch {
  /** After a find, rows are looked at for this many times the distance from the find before. */
  private static final int WATCHED_GAPS = 8;

  private static final long MAX_WATCHED_RECORDS = 200_000;

  /** After a find, this many batches go one at a time, in case another bad row is near. */
  private static final int CAREFUL_BATCHES = 12;

  private final int batchRecords;
  private final RowProfile profile = new RowProfile();

  /** The last record that was in flight at a rejection. */
  private long suspectEnd;

  /** The last record of a batch that was rejected when alone in flight. */
  private long guiltyEnd;

  private long carefulEnd;
  private int carefulBatchesLeft;
  private long watchedEnd;
  private long nextSuspect;
  private long lastBad;
  private long lastGap;

  /** Where the next bad row is, if those that look like good ones keep their distance. */
  private long expectedBad;

  /** The last bad row that was no suspect, and the usual distance between such rows. */
  private long lastSurprise;

  private long surpriseGap;

  BadRowSearch(int batchRecords) {
    this.batchRecords = batchRecords;
  }

  /** Whether the batch that starts here must be alone in flight. */
  boolean isCareful(long first) {
    return first <= carefulEnd || (carefulBatchesLeft > 0 && first <= lastBad + batchRecords);
  }

  boolean wasRejected(long sequence) {
    return sequence <= suspectEnd;
  }

  /** The most records in the batch that starts here: few, while bad rows come unforeseen. */
  int maxRecords(long first) {
    if (first <= guiltyEnd) {
      return (int) Math.min(batchRecords, guiltyEnd - first + 1);
    }
    long likelyGood = Math.max(2 * surpriseGap / 3, first - lastSurprise);
    return surpriseGap == 0 ? batchRecords : (int) Math.max(1, Math.min(batchRecords, likelyGood));
  }

  /**
   * How to choose the next batch.
   *
   * @param isolatesNewRows whether a suspect goes alone though it was never rejected
   */
  BatchChoice.Chooser chooser(SequenceRange unsent, boolean isolatesNewRows) {
    if (unsent.first() > Math.max(carefulEnd, watchedEnd)) {
      return BatchChoice.plain(unsent, BatchChoice.Role.ORDINARY);
    }
    long guilty = unsent.first() <= guiltyEnd ? Math.min(guiltyEnd, unsent.last()) : 0;
    long isolatedEnd = isolatesNewRows ? Long.MAX_VALUE : suspectEnd;
    long expected = expectedBad;
    long last = unsent.first() == nextSuspect ? nextSuspect : guilty == 0 ? unsent.last() : guilty;
    return BatchChoice.screening(
        new SequenceRange(unsent.first(), last),
        guilty,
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
    carefulEnd = Math.max(carefulEnd, suspect);
  }

  void accepted(BatchChoice.Looks looks) {
    carefulBatchesLeft = Math.max(0, carefulBatchesLeft - 1);
    profile.accepted(looks.lessons(), RowFeatures.keysOf(looks.firstRow()));
  }

  void rejected(SequenceRange inFlight, int batches) {
    suspectEnd = Math.max(suspectEnd, inFlight.last());
    carefulEnd = Math.max(carefulEnd, suspectEnd);
    if (batches == 1) {
      guiltyEnd = inFlight.last();
    }
  }

  /** The row became a dead letter. */
  void found(long sequence, long[] features, boolean wasSuspect) {
    long gap = lastBad == 0 ? 0 : sequence - lastBad;
    expectedBad = gap == lastGap && !profile.isSuspect(features) ? sequence + gap : 0;
    profile.rejected(features);
    if (!wasSuspect) {
      long distance = lastSurprise == 0 ? 0 : Math.min(2L * batchRecords, sequence - lastSurprise);
      surpriseGap = surpriseGap == 0 ? distance : Math.max(1, (2 * surpriseGap + distance) / 3);
      lastSurprise = sequence;
    }
    lastBad = sequence;
    lastGap = gap;
    guiltyEnd = 0;
    carefulBatchesLeft = CAREFUL_BATCHES;
    long watched = Math.min(MAX_WATCHED_RECORDS, WATCHED_GAPS * gap);
    carefulEnd = Math.max(carefulEnd, sequence + Math.min(batchRecords, watched));
    watchedEnd = Math.max(watchedEnd, sequence + Math.max(batchRecords, watched));
  }
}

package io.headwater.storage.commit;

import java.util.concurrent.TimeUnit;

/**
 * Decides how long the writer waits after a commit for the senders that it has just answered.
 *
 * <p>A sender with a full window sends again as soon as it has its acks. If the next commit starts
 * at once, that burst just misses it, and every record takes two syncs. So the writer waits until
 * about as many records have come as were acknowledged.
 *
 * <p>If a burst was committed and next to nothing came meanwhile, its senders are waiting for acks,
 * and any wait shorter than a sync gains. Otherwise the burst may be split in halves, which half a
 * sync's wait joins, or the senders may keep their own pace. So that wait is tried ever more rarely
 * while it fails.
 *
 * <p>The writer's lock guards it.
 */
final class CommitLinger {
  private static final long LONGEST_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final int MAX_BACKOFF = 511;

  /** The writer does not wait for the last 1/32 of a burst, which costs more than it gains. */
  private static final int UNAWAITED_FRACTION = 32;

  private static final int BURST_RECORDS = 8;

  private long lastSyncNanos;
  private long awaitedRecords;
  private long untilNanos;
  private boolean hasHeldBack;
  private int backoff;
  private int commitsToSkip;

  /** Notes a commit. Call it before the commit's senders are answered. */
  void committed(long records, long waitingRecords, long tookNanos, long nowNanos) {
    // Use the shorter of the last two commits, so that one disk stall does not set the pace.
    long syncNanos = Math.min(tookNanos, lastSyncNanos);
    lastSyncNanos = tookNanos;
    boolean allWaitForAcks = records >= BURST_RECORDS && waitingRecords <= records / BURST_RECORDS;
    untilNanos =
        nowNanos + Math.min(LONGEST_WAIT_NANOS, allWaitForAcks ? syncNanos : syncNanos / 2);
    hasHeldBack = false;
    awaitedRecords =
        allWaitForAcks || commitsToSkip == 0
            ? waitingRecords + records - records / UNAWAITED_FRACTION
            : 0;
    commitsToSkip = Math.max(0, commitsToSkip - 1);
  }

  boolean isComplete(long waitingRecords) {
    return waitingRecords >= awaitedRecords;
  }

  /** How much longer a commit that is due should wait. At zero the commit must follow. */
  long nanosLeft(long waitingRecords, long nowNanos) {
    boolean isComplete = isComplete(waitingRecords);
    if (!isComplete && untilNanos - nowNanos > 0) {
      hasHeldBack = true;
      return untilNanos - nowNanos;
    }
    if (hasHeldBack && isComplete) {
      backoff = backoff * 3 / 4;
    } else if (hasHeldBack) {
      backoff = Math.min(MAX_BACKOFF, 2 * backoff + 1);
      commitsToSkip = backoff / 2;
    }
    return 0;
  }
}

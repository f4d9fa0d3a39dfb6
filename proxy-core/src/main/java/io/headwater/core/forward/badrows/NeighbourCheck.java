package io.headwater.core.forward.badrows;

import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.forward.priority.LaneCursor;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Tells a bad row from a bad set-up, when the destination rejects rows and does not say why.
 *
 * <p>A row is blamed only if another row of its table was accepted between two of its rejections.
 * The search mostly brings that about. If not, a later record is sent ahead of the row as a probe.
 * A destination that rejects everything thus makes no dead letter.
 */
public final class NeighbourCheck {
  /** The most rows blamed on one accepted probe, and so the most if the set-up then fails. */
  private static final int MAX_BLAMED_FOR_A_PROBE = 64;

  /** No far probe is sent past this many settled ranges, since an accepted one adds a range. */
  private static final int MAX_RANGES = 32;

  /** This many first probes go without a pause, and use the next records to keep the order. */
  private static final int NEAR_PROBES_FIRST = 3;

  /** How many rows that look like earlier bad rows may be blamed on one accepted batch. */
  private static final int MAX_SUSPECTS_FOR_AN_ACCEPTANCE = 4;

  public enum Decision {
    BLAME,
    GO_ON,
    HOLD
  }

  private final LaneCursor cursor;

  /** Counts the accepted batches of all the table's lanes. */
  private final AtomicLong acceptedBatches;

  private long suspectEnd;
  private long acceptedAtSuspicion;

  /** Used in place of {@link #acceptedAtSuspicion} for a row that was expected to be bad. */
  private long acceptedBeforeSuspects = Long.MAX_VALUE;

  private int blamedSinceAcceptance;

  /** The rejected batch that waits for a probe. */
  private SequenceRange suspect = new SequenceRange(1, 1);

  private long probe;
  private long lastNearProbe;
  private long lastFarProbe;
  private boolean isFarNext;
  private int rejectedProbes;
  private long acceptedProbe;
  private int blamesLeft;

  NeighbourCheck(LaneCursor cursor, AtomicLong acceptedBatches) {
    this.cursor = cursor;
    this.acceptedBatches = acceptedBatches;
  }

  /**
   * Decides what follows a rejection of the records in flight.
   *
   * @param isProved whether they were one row, which has been rejected before
   * @param isFreshStream whether the stream had confirmed nothing
   * @param wasSuspect whether the row was expected to be bad. Its first rejection may then be one
   *     that it shared with an earlier bad row.
   */
  Decision rejected(
      SequenceRange inFlight,
      boolean isProved,
      boolean isFreshStream,
      boolean wasSuspect,
      TableProgress progress) {
    if (inFlight.first() > suspectEnd) {
      long earlier = isProved && wasSuspect ? acceptedBeforeSuspects : Long.MAX_VALUE;
      acceptedAtSuspicion = Math.min(acceptedBatches.get(), earlier);
    }
    suspectEnd = Math.max(suspectEnd, inFlight.last());
    if (!isProved) {
      return Decision.GO_ON;
    }
    if (blamesLeft > 0 && inFlight.last() < acceptedProbe) {
      blamesLeft--;
    } else if (!isFreshStream) {
      return Decision.GO_ON;
    } else if (acceptedBatches.get() == acceptedAtSuspicion) {
      suspect = inFlight;
      probe = nextProbe(progress);
      if (probe != 0) {
        return Decision.GO_ON;
      }
      lastNearProbe = 0;
      return Decision.HOLD;
    }
    // The next row needs evidence of its own, unless it is a suspect.
    suspectEnd = 0;
    blamedSinceAcceptance++;
    acceptedBeforeSuspects =
        blamedSinceAcceptance < MAX_SUSPECTS_FOR_AN_ACCEPTANCE
            ? acceptedAtSuspicion
            : acceptedBatches.get();
    return Decision.BLAME;
  }

  /** The record to send ahead of those that are unsent, or null. */
  @Nullable SequenceRange probeAheadOf(SequenceRange unsent) {
    if (unsent.first() != suspect.first() || !needsProbe()) {
      probe = 0;
    }
    return probe == 0 ? null : new SequenceRange(probe, probe);
  }

  /** Whether no probe was rejected since a row was last accepted. */
  boolean isFirstProbe() {
    return rejectedProbes == 0;
  }

  /** Sets the probe's record, which may be later than the record that was asked for. */
  void probeWith(long sequence) {
    if (sequence != probe) {
      probe = sequence;
      lastNearProbe = sequence;
    }
  }

  Decision probeRejected(TableProgress progress) {
    rejectedProbes = Math.min(NEAR_PROBES_FIRST, rejectedProbes + 1);
    probe = rejectedProbes < NEAR_PROBES_FIRST ? nextProbe(progress) : 0;
    return probe == 0 ? Decision.HOLD : Decision.GO_ON;
  }

  boolean isProbing() {
    return probe != 0;
  }

  /** Whether a probe is pending. It is needless once another lane has had a row accepted. */
  boolean needsProbe() {
    return probe != 0 && acceptedBatches.get() == acceptedAtSuspicion;
  }

  boolean isProbe(RowBatch batch) {
    return batch.range().first() == probe;
  }

  /** Picks another probe, since this probe's record gave no row to send. */
  void skipProbe(TableProgress progress) {
    probe = nextProbe(progress);
  }

  void endProbe() {
    probe = 0;
  }

  /** Notes that the destination took at least one row of the batch. */
  void accepted(RowBatch batch) {
    acceptedBatches.incrementAndGet();
    acceptedProbe = isProbe(batch) ? probe : 0;
    blamesLeft = MAX_BLAMED_FOR_A_PROBE;
    rejectedProbes = 0;
    blamedSinceAcceptance = 0;
  }

  /** Alternates between the next record and the newest, to get past a long run of bad rows. */
  private long nextProbe(TableProgress progress) {
    long after = Math.max(lastNearProbe, suspect.last());
    long newest = cursor.lastOf(progress);
    boolean isFar = isFarNext && rejectedProbes == NEAR_PROBES_FIRST;
    long far = isFar ? farProbe(progress, after, newest) : 0;
    isFarNext = far == 0;
    if (far != 0) {
      return far;
    }
    long near = progress.settled().nextMissing(after + 1);
    if (near > newest) {
      return 0;
    }
    lastNearProbe = near;
    return near;
  }

  /** The newest record, or else the record below an earlier probe, which adds no range; or 0. */
  private long farProbe(TableProgress progress, long after, long newest) {
    SequenceSet settled = progress.settled();
    if (newest > Math.max(after, lastFarProbe)
        && !settled.contains(newest)
        && settled.ranges().size() < MAX_RANGES) {
      lastFarProbe = newest;
      return newest;
    }
    long highest = 0;
    for (SequenceRange range : settled.ranges()) {
      long below = range.first() - 1;
      highest = below > after && below <= newest ? below : highest;
    }
    return highest;
  }
}

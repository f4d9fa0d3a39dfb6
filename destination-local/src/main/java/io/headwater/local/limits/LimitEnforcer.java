package io.headwater.local.limits;

import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.text.Sizes;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.DuckDbSession;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when rows are deleted, and how their space is freed. The writer's thread owns it. */
public final class LimitEnforcer {
  private static final Logger LOG = LoggerFactory.getLogger(LimitEnforcer.class);
  private static final long MAX_RETENTION_PERIOD_SECONDS = 3600;
  private static final long STUCK_SECONDS = 60;
  private static final long LOG_SECONDS = 600;

  private final DatabaseFile database;
  private final DiskBudget budget;
  private final RowAges ages;
  private final DiskReserve reserve;
  private long nextRetentionAt = Long.MIN_VALUE;
  private long nextSizeCheckAt = Long.MIN_VALUE;
  private long nextLogAt = Long.MIN_VALUE;
  private long unloggedRows;

  public LimitEnforcer(
      DatabaseFile database, DiskBudget budget, RowAges ages, DiskReserve reserve) {
    this.database = database;
    this.budget = budget;
    this.ages = ages;
    this.reserve = reserve;
  }

  public void limitsChanged() {
    nextRetentionAt = Long.MIN_VALUE;
    nextSizeCheckAt = Long.MIN_VALUE;
    nextLogAt = Long.MIN_VALUE;
  }

  public void fileChanged() {
    nextSizeCheckAt = Long.MIN_VALUE;
  }

  public boolean isDue() {
    return isRetentionDue() || (ages.now() >= nextSizeCheckAt && isTooLarge());
  }

  /**
   * Deletes the rows that are past the limits. No query may run. Afterwards every commit is a
   * checkpoint, until the caller sets that back.
   *
   * @param isSound false if the file has damage, so that its rows cannot be moved
   * @return whether only a rebuild would free the rest, and the disk has room for one
   */
  public boolean run(DuckDbSession session, boolean isSound) throws IOException, SQLException {
    if (budget.freeBytes() < budget.checkpointBytes(ages.tables())) {
      reserve.release();
    }
    // With no log, a deletion needs no room for one.
    session.setCheckpoints(0, 0);
    session.execute("CHECKPOINT");
    reserve.shrink();
    budget.measure();
    long limit = budget.usedLimit();
    long rowsBefore = ages.rows();
    OldRowDeleter deleter =
        new OldRowDeleter(session, ages, new RowCountFile(database.directory()));
    Duration retention = budget.limits().retention();
    if (retention != null && isRetentionDue()) {
      deleter.deleteReceivedBy(ages.now() - seconds(retention));
      long period = Math.min(MAX_RETENTION_PERIOD_SECONDS, seconds(retention) / 32);
      nextRetentionAt = ages.now() + Math.max(1, period);
    }
    if (session.usedBytes() > limit) {
      deleter.deleteDownTo(limit - limit / 8);
    }
    shrinkIfBloated(session, isSound);
    boolean needsRebuild = freeLargeGroups(session, deleter, isSound);
    unloggedRows += rowsBefore - ages.rows();
    return needsRebuild;
  }

  /** Call it after {@link #run} and its rebuild. It delays a retry of what they could not free. */
  public void finish() {
    nextSizeCheckAt = isTooLarge() ? ages.now() + STUCK_SECONDS : Long.MIN_VALUE;
    logIfDue();
  }

  public void logIfDue() {
    if (unloggedRows > 0 && ages.now() >= nextLogAt) {
      LOG.info(
          "Deleted the local database's oldest rows: rows={} size={}{}",
          unloggedRows,
          Sizes.format(budget.totalBytes()),
          budget.isDiskTheLimit() ? " (the disk has no room for max_size)" : "");
      unloggedRows = 0;
      nextLogAt = ages.now() + LOG_SECONDS;
    }
  }

  private boolean isRetentionDue() {
    Duration retention = budget.limits().retention();
    return retention != null
        && ages.now() >= nextRetentionAt
        && ages.oldest() <= ages.now() - seconds(retention);
  }

  private boolean isTooLarge() {
    return !budget.limits().equals(LocalLimits.NONE)
        && (budget.isPastUsedLimit() || budget.isBloated());
  }

  private void shrinkIfBloated(DuckDbSession session, boolean isSound) throws SQLException {
    budget.setUsedBytes(session.usedBytes());
    if (isSound && budget.isBloated()) {
      new FileShrinker(session, database).run();
      budget.setUsedBytes(session.usedBytes());
    }
  }

  /**
   * Deals with row groups so large that deleting a part of one frees nothing. Returns whether a
   * rebuild should free it.
   */
  private boolean freeLargeGroups(DuckDbSession session, OldRowDeleter deleter, boolean isSound)
      throws IOException, SQLException {
    OldRowDeleter.Usage usage = deleter.usage();
    long live = usage.liveBytes();
    long deleted = usage.deletedBytes();
    boolean isOver = budget.isPastUsedLimit() && deleted > 0;
    if (!isOver && !budget.isBloated() && deleted < Math.max(live, Sizes.MB / 2)) {
      return false;
    }
    if (isSound && budget.freeBytes() > live + live / 8 + Sizes.MB / 2) {
      return true;
    }
    long beside = usage.bytes(layout -> layout.bytesUpTo(layout.rowsBesideDeleted())) - deleted;
    if (isOver && beside < live / 2) {
      deleter.deleteBesideDeleted(usage);
      shrinkIfBloated(session, isSound);
    }
    return false;
  }

  private static long seconds(Duration duration) {
    return duration.plusMillis(999).toSeconds();
  }
}

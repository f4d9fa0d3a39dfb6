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

/** Decides when rows are deleted, and how their space is got back. The writer's thread owns it. */
public final class LimitEnforcer {
  private static final Logger LOG = LoggerFactory.getLogger(LimitEnforcer.class);
  private static final long MAX_RETENTION_PERIOD_SECONDS = 3600;
  private static final long STUCK_SECONDS = 60;
  private static final long LOG_SECONDS = 600;

  private final DatabaseFile database;
  private final DiskBudget budget;
  private final RowAges ages;
  private final RowCountFile rowCount;
  private final DiskReserve reserve;
  private long retentionAt = Long.MIN_VALUE;
  private long sizeAt = Long.MIN_VALUE;
  private long logAt = Long.MIN_VALUE;
  private long unloggedRows;

  public LimitEnforcer(
      DatabaseFile database,
      DiskBudget budget,
      RowAges ages,
      RowCountFile rowCount,
      DiskReserve reserve) {
    this.database = database;
    this.budget = budget;
    this.ages = ages;
    this.rowCount = rowCount;
    this.reserve = reserve;
  }

  public void limitsChanged() {
    retentionAt = Long.MIN_VALUE;
    sizeAt = Long.MIN_VALUE;
    logAt = Long.MIN_VALUE;
  }

  public void fileChanged() {
    sizeAt = Long.MIN_VALUE;
  }

  public boolean isDue() {
    return isRetentionDue() || (ages.now() >= sizeAt && isTooLarge());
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
    reserve.shrinkTo(budget.checkpointBytes(ages.tables()));
    budget.measure();
    long limit = budget.usedLimit();
    long rowsBefore = ages.rows();
    OldRowDeleter deleter = new OldRowDeleter(session, ages, rowCount);
    Duration retention = budget.limits().retention();
    if (retention != null && isRetentionDue()) {
      deleter.deleteReceivedBy(ages.now() - seconds(retention));
      long period = Math.min(MAX_RETENTION_PERIOD_SECONDS, seconds(retention) / 32);
      retentionAt = ages.now() + Math.max(1, period);
    }
    if (session.usedBytes() > limit) {
      deleter.deleteDownTo(limit - limit / 8);
    }
    compactIfBloated(session, isSound);
    boolean needsRebuild = freeLargeGroups(session, deleter, isSound);
    unloggedRows += rowsBefore - ages.rows();
    return needsRebuild;
  }

  /**
   * Call it after {@link #run} and its rebuild. What they could not free is not tried again at
   * once.
   */
  public void finish() {
    sizeAt = isTooLarge() ? ages.now() + STUCK_SECONDS : Long.MIN_VALUE;
    logIfDue();
  }

  public void logIfDue() {
    if (unloggedRows > 0 && ages.now() >= logAt) {
      LOG.info(
          "Deleted the local database's oldest rows: rows={} size={}{}",
          unloggedRows,
          Sizes.format(budget.totalBytes()),
          budget.isDiskTheLimit() ? " (the disk has no room for max_size)" : "");
      unloggedRows = 0;
      logAt = ages.now() + LOG_SECONDS;
    }
  }

  private boolean isRetentionDue() {
    Duration retention = budget.limits().retention();
    return retention != null
        && ages.now() >= retentionAt
        && ages.oldest() <= ages.now() - seconds(retention);
  }

  private boolean isTooLarge() {
    return !budget.limits().equals(LocalLimits.NONE)
        && (budget.isPastUsedLimit() || budget.isBloated());
  }

  private void compactIfBloated(DuckDbSession session, boolean isSound) throws SQLException {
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
      compactIfBloated(session, isSound);
    }
    return false;
  }

  /** The seconds, rounded up. */
  private static long seconds(Duration duration) {
    return duration.plusMillis(999).toSeconds();
  }
}

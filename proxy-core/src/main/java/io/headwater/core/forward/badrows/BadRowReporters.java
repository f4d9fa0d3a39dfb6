package io.headwater.core.forward.badrows;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.schema.SchemaCache;
import io.headwater.core.model.TableName;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The reporters of tables that lately had rows rejected. Any thread may read the reports. */
public final class BadRowReporters {
  private static final Logger LOG = LoggerFactory.getLogger(BadRowReporters.class);
  private static final int QUIET_TIME_GAPS = 5;
  private static final int QUIET_ROW_GAPS = 10;
  private static final long LEAST_QUIET_ROWS = 500;

  /** Rejections that are this many ack timeouts apart count as unrelated. */
  private static final int MEMORY_ACK_TIMEOUTS = 15;

  private final Map<TableName, TableReporter> byTable = new ConcurrentHashMap<>();
  private final SchemaCache schemas;

  public BadRowReporters(SchemaCache schemas) {
    this.schemas = schemas;
  }

  TableReporter of(TableName table, ForwardContext context) {
    return byTable.computeIfAbsent(table, unused -> new TableReporter(table, context));
  }

  void accepted(TableName table, int rows, boolean wereRejected) {
    TableReporter reporter = byTable.get(table);
    if (reporter != null) {
      reporter.accepted(rows, wereRejected);
    }
  }

  public Map<TableName, BadRowReport> snapshot() {
    Map<TableName, BadRowReport> reports = new HashMap<>();
    byTable.forEach(
        (table, reporter) -> {
          BadRowReport report = reporter.report;
          if (report != null) {
            reports.put(table, report);
          }
        });
    return reports;
  }

  /**
   * The recent cost of a table's rejected rows.
   *
   * @param since the first of the rejections, for display only
   * @param rows the bad rows that were found, and are dead letters
   * @param streams the streams that the search used up
   * @param reason the destination's words at the last rejection
   */
  public record BadRowReport(
      Instant since, long rows, long streams, String reason, String advice) {}

  /**
   * Reports one table as slowed by bad rows, from a rejection until the next one is overdue, by the
   * clock or by the rows that were accepted since. So a steady trickle of bad rows is one report,
   * and one line in the log.
   */
  final class TableReporter {
    private final TableName table;
    private final ForwardContext context;
    private final DeadlineTimer timer;
    private final long ackNanos;
    private volatile @Nullable BadRowReport report;
    private long rows;
    private long streams;
    private boolean isSearching;
    private long lastEventNanos;
    private long acceptedRows;

    /** The longest recent gap between rejections, in time and in rows. Shorter gaps decay it. */
    private long gapNanos;

    private long gapRows;

    private TableReporter(TableName table, ForwardContext context) {
      this.table = table;
      this.context = context;
      this.timer = new DeadlineTimer(context.scheduler(), this::age);
      this.ackNanos = context.settings().ackTimeout().toNanos();
      this.lastEventNanos = context.scheduler().nanos();
      age();
    }

    void countStream() {
      streams++;
    }

    void rejected(DeliveryFailure failure) {
      long nowNanos = context.scheduler().nanos();
      if (!isSearching) {
        gapNanos = Math.max(nowNanos - lastEventNanos, gapNanos - gapNanos / 8);
        gapRows = Math.max(acceptedRows, gapRows - gapRows / 8);
      }
      lastEventNanos = nowNanos;
      acceptedRows = 0;
      isSearching = true;
      BadRowReport before = report;
      Instant since = before == null ? Instant.now() : before.since();
      String advice = advice(failure);
      report = new BadRowReport(since, rows, streams, failure.detail(), advice);
      if (before == null) {
        LOG.warn(
            "Rows are rejected, and the search for them slows delivery: destination={} table={}"
                + " detail={} advice={}",
            context.name(),
            table,
            failure.detail(),
            advice);
      }
      age();
    }

    /** Notes that the last rejection made a dead letter. */
    void found() {
      isSearching = false;
      rows++;
      BadRowReport last = report;
      if (last != null) {
        report = new BadRowReport(last.since(), rows, streams, last.reason(), last.advice());
      }
    }

    private void accepted(int count, boolean wereRejected) {
      isSearching &= wereRejected;
      if (isSearching) {
        lastEventNanos = context.scheduler().nanos();
        return;
      }
      acceptedRows += count;
      if (acceptedRows >= Math.max(LEAST_QUIET_ROWS, QUIET_ROW_GAPS * gapRows)) {
        end();
      }
    }

    private void age() {
      long memoryNanos = MEMORY_ACK_TIMEOUTS * ackNanos;
      long quietNanos = Math.max(isSearching ? 2 * ackNanos : 0, QUIET_TIME_GAPS * gapNanos);
      if (timer.isDue(lastEventNanos + Math.min(memoryNanos, Math.max(ackNanos / 2, quietNanos)))) {
        end();
        if (timer.isDue(lastEventNanos + memoryNanos)) {
          byTable.remove(table);
        }
      }
    }

    private void end() {
      if (report != null) {
        LOG.info(
            "Rows are no longer rejected: destination={} table={} bad_rows={} streams={}",
            context.name(),
            table,
            rows,
            streams);
        report = null;
        rows = 0;
        streams = 0;
      }
    }

    private String advice(DeliveryFailure failure) {
      String mend =
          "Mend the sender or the table; `headwater dead-letters list` shows the bad rows. ";
      return schemas.known(table).refused()
          ? mend
              + "Let the service principal read the schema of "
              + table
              + " (grant USE CATALOG, USE SCHEMA and SELECT, and allow its secret all-apis), so"
              + " that the gateway finds bad rows without sending them."
          : mend + failure.advice();
    }
  }
}

package io.headwater.core.forward.badrows;

import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.schema.SchemaCache;
import io.headwater.core.model.TableName;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The tables that have lately met rejected rows. The event loop writes; any thread reads. */
public final class BadRowReporters {
  private final Map<TableName, BadRowReporter> byTable = new ConcurrentHashMap<>();
  private final SchemaCache schemas;

  public BadRowReporters(SchemaCache schemas) {
    this.schemas = schemas;
  }

  BadRowReporter of(TableName table, ForwardContext context) {
    return byTable.computeIfAbsent(
        table, unused -> new BadRowReporter(table, context, schemas, () -> byTable.remove(table)));
  }

  void accepted(TableName table, int rows, boolean wereRejected) {
    BadRowReporter reporter = byTable.get(table);
    if (reporter != null) {
      reporter.accepted(rows, wereRejected);
    }
  }

  public Map<TableName, BadRowReport> snapshot() {
    Map<TableName, BadRowReport> reports = new HashMap<>();
    byTable.forEach(
        (table, reporter) -> {
          BadRowReport report = reporter.report();
          if (report != null) {
            reports.put(table, report);
          }
        });
    return reports;
  }

  /**
   * What rejected rows have lately cost a table.
   *
   * @param since the first of the rejections, for display only
   * @param rows the bad rows that were found, and are dead letters
   * @param streams the streams that the search used up
   * @param reason the destination's words at the last rejection
   */
  public record BadRowReport(
      Instant since, long rows, long streams, String reason, String advice) {}
}

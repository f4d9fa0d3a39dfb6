package io.headwater.core.forward.badrows;

import io.headwater.core.forward.LaneContext;
import io.headwater.core.model.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The tables that have lately met rejected rows. The event loop writes; any thread reads. */
public final class BadRowReporters {
  private final Map<TableName, BadRowReporter> byTable = new ConcurrentHashMap<>();

  BadRowReporter of(TableName table, LaneContext outlet) {
    return byTable.computeIfAbsent(
        table, unused -> new BadRowReporter(table, outlet, () -> byTable.remove(table)));
  }

  void accepted(TableName table, int rows, boolean wereRejected) {
    BadRowReporter watch = byTable.get(table);
    if (watch != null) {
      watch.accepted(rows, wereRejected);
    }
  }

  public Map<TableName, BadRowReport> snapshot() {
    Map<TableName, BadRowReport> reports = new HashMap<>();
    byTable.forEach(
        (table, watch) -> {
          BadRowReport report = watch.report();
          if (report != null) {
            reports.put(table, report);
          }
        });
    return reports;
  }
}

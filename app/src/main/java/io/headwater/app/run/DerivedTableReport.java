package io.headwater.app.run;

import io.headwater.core.derive.DerivedTable;
import io.headwater.core.derive.DerivedTableMonitor;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.status.DeliveryStatus;
import io.headwater.core.status.DestinationStatus;
import io.headwater.core.status.TableStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The status of a derived table at one moment, as a destination whose one table is its source. */
record DerivedTableReport(DestinationStatus destination, List<TableStatus> tables) {

  /** Returns null if a reload has just removed the table. */
  static @Nullable DerivedTableReport of(DerivedTableMonitor monitor, RecordQueue queue) {
    DerivedTable table = monitor.table();
    TableProgress progress;
    try {
      progress = queue.progress(table.name(), table.from());
    } catch (IllegalArgumentException hasNoCursor) {
      return null;
    }
    boolean paused = monitor.isPaused();
    DeliveryStatus delivery = DestinationReport.status(paused, monitor.hold(), List.of());
    boolean hasWindows = table.rule() instanceof DerivedTable.Windows;
    int series = monitor.series();
    DestinationStatus.Derived derived =
        new DestinationStatus.Derived(
            table.from().name(),
            hasWindows ? series : 0,
            hasWindows ? 0 : series,
            monitor.stateBytes(),
            monitor.overflows());
    RecordCounts counts = progress.counts();
    TableStatus source =
        new TableStatus(
            table.from().name(),
            table.name(),
            counts,
            DestinationReport.discardsOf(progress),
            delivery,
            null,
            null,
            null,
            null,
            null);
    return new DerivedTableReport(
        new DestinationStatus(
            table.name(),
            "derived",
            counts,
            paused,
            delivery,
            0,
            0,
            null,
            0,
            true,
            null,
            null,
            derived),
        counts.accepted() > 0 ? List.of(source) : List.of());
  }
}

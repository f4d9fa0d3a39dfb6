package io.headwater.local.table;

import io.headwater.core.text.Sizes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Packs the runs of many tables into few rows. Past its bound it forgets the oldest. */
final class NewestRuns {
  private static final int MAX_ROW_BYTES = 2 * Sizes.KB;

  private final long maxBytes;
  private final Deque<RecordRuns.Encoded> rows = new ArrayDeque<>();

  /** The table that has gone longest without a run comes first. */
  private final Map<String, RecordRuns> unfinished = new LinkedHashMap<>(16, 0.75f, true);

  private long bytes;

  NewestRuns(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  void add(String table, RecordRuns.Run run) {
    RecordRuns runs = unfinished.computeIfAbsent(table, RecordRuns::new);
    runs.add(run);
    if (runs.bytes() >= Math.min(MAX_ROW_BYTES, maxBytes / 4)) {
      unfinished.remove(table);
      keep(runs.encode());
    }
  }

  /** The rows for the progress table, oldest first. */
  List<RecordRuns.Encoded> finish() {
    unfinished.values().forEach(runs -> keep(runs.encode()));
    unfinished.clear();
    return List.copyOf(rows);
  }

  private void keep(RecordRuns.Encoded row) {
    rows.add(row);
    bytes += bytesOf(row);
    while (bytes > maxBytes) {
      bytes -= bytesOf(rows.remove());
    }
  }

  private static long bytesOf(RecordRuns.Encoded row) {
    return row.table().length() + 2L * Long.BYTES + row.runs().length;
  }
}

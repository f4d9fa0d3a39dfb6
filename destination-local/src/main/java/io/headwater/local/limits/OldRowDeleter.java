package io.headwater.local.limits;

import io.headwater.core.text.Sizes;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.sql.SqlText;
import io.headwater.local.table.CatalogTable;
import io.headwater.local.table.MergedView;
import io.headwater.local.table.RowGroupLayout;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Deletes the oldest rows, which are each table's first. Every commit must be a checkpoint, and no
 * query may run. The writer's thread owns it.
 */
record OldRowDeleter(DuckDbSession session, RowAges ages, RowCountFile rowCount) {
  /** The most rows that one transaction deletes, which bounds its memory. */
  private static final long MAX_ROWS_AT_ONCE = 4L * Sizes.MB;

  /** Past this many tables, an emptied one is dropped, so that invented names do not pile up. */
  private static final int MAX_TABLES = 1024;

  /**
   * The file's used blocks, by estimate.
   *
   * @param scale what makes the layouts' bytes add up to the used bytes
   */
  record Usage(List<RowGroupLayout> layouts, double scale) {
    long bytes(ToLongFunction<RowGroupLayout> part) {
      return (long) (scale * layouts.stream().mapToLong(part).sum());
    }

    long deletedBytes() {
      return bytes(layout -> layout.bytesUpTo(0));
    }

    long liveBytes() {
      return bytes(RowGroupLayout::bytes) - deletedBytes();
    }
  }

  Usage usage() throws SQLException {
    List<RowGroupLayout> layouts = new ArrayList<>();
    for (CatalogTable table : CatalogTable.ofRecords(session)) {
      layouts.add(RowGroupLayout.read(session, table));
    }
    long sum = layouts.stream().mapToLong(RowGroupLayout::bytes).sum();
    return new Usage(layouts, (double) session.usedBytes() / Math.max(1, sum));
  }

  void deleteReceivedBy(long time) throws IOException, SQLException {
    Map<CatalogTable, Long> rows = new LinkedHashMap<>();
    CatalogTable.ofRecords(session)
        .forEach(table -> rows.put(table, ages.of(table.key()).rowsBy(time)));
    delete(rows, RowAges.Cause.RETENTION);
  }

  /** Deletes the oldest rows of all tables, until the others take about this much. */
  void deleteDownTo(long targetBytes) throws IOException, SQLException {
    Usage usage = usage();
    long excess = usage.bytes(RowGroupLayout::bytes) - targetBytes;
    if (excess <= usage.deletedBytes() || ages.rows() == 0) {
      return;
    }
    long before = ages.oldest() - 1;
    long after = ages.now() + 1;
    while (after - before > 1) {
      long middle = before + (after - before) / 2;
      if (bytesBy(usage, middle) < excess) {
        before = middle;
      } else {
        after = middle;
      }
    }
    // Rows that cannot be told apart by time go from each table in proportion.
    long surely = bytesBy(usage, before);
    double part =
        Math.min(1, (double) (excess - surely) / Math.max(1, bytesBy(usage, after) - surely));
    Map<CatalogTable, Long> rows = new LinkedHashMap<>();
    for (RowGroupLayout layout : usage.layouts()) {
      TableAges table = ages.of(layout.table().key());
      long first = table.rowsBy(before);
      rows.put(layout.table(), first + (long) (part * (table.rowsBy(after) - first)));
    }
    delete(rows, RowAges.Cause.MAX_SIZE);
  }

  /** Deletes the rest of each row group that is partly deleted, so that DuckDB frees it. */
  void deleteBesideDeleted(Usage usage) throws IOException, SQLException {
    Map<CatalogTable, Long> rows = new LinkedHashMap<>();
    usage.layouts().forEach(layout -> rows.put(layout.table(), layout.rowsBesideDeleted()));
    delete(rows, RowAges.Cause.MAX_SIZE);
  }

  private long bytesBy(Usage usage, long time) {
    return usage.bytes(layout -> layout.bytesUpTo(ages.of(layout.table().key()).rowsBy(time)));
  }

  private void delete(Map<CatalogTable, Long> rows, RowAges.Cause cause)
      throws IOException, SQLException {
    rows.values().removeIf(count -> count == 0);
    if (rows.isEmpty()) {
      return;
    }
    ages.save();
    rowCount.lower(ages.rows() - rows.values().stream().mapToLong(count -> count).sum());
    while (!rows.isEmpty()) {
      Map<CatalogTable, Long> step = nextStep(rows);
      session.inTransaction(() -> deleteFirst(step));
      step.forEach((table, count) -> ages.removeFirst(table.key(), count, cause));
      session.execute("CHECKPOINT");
      step.forEach((table, count) -> rows.merge(table, -count, Long::sum));
      rows.values().removeIf(count -> count == 0);
    }
    dropEmptyTables();
    ages.save();
  }

  /**
   * The rows to delete next. A table's last one gets its own step, so that DuckDB rewrites its list
   * of deleted rows into a block just freed. Otherwise that list would pin the file's end.
   */
  private static Map<CatalogTable, Long> nextStep(Map<CatalogTable, Long> rows) {
    boolean isLast = rows.values().stream().allMatch(count -> count == 1);
    Map<CatalogTable, Long> step = new LinkedHashMap<>();
    long room = MAX_ROWS_AT_ONCE;
    for (Map.Entry<CatalogTable, Long> table : rows.entrySet()) {
      long count = isLast ? 1 : Math.min(room, table.getValue() - 1);
      if (count > 0) {
        step.put(table.getKey(), count);
        room -= count;
      }
    }
    return step;
  }

  private void deleteFirst(Map<CatalogTable, Long> rows) throws SQLException {
    for (Map.Entry<CatalogTable, Long> entry : rows.entrySet()) {
      CatalogTable table = entry.getKey();
      long offset = entry.getValue() - 1;
      long last =
          session.number("SELECT rowid FROM " + table.numbered() + " LIMIT 1 OFFSET " + offset);
      table.changeByRowId(
          session, () -> session.execute("DELETE FROM " + table.sql() + " WHERE rowid <= " + last));
    }
  }

  private void dropEmptyTables() throws SQLException {
    if (ages.tables() <= MAX_TABLES) {
      return;
    }
    List<CatalogTable> empty =
        CatalogTable.ofRecords(session).stream()
            .filter(table -> ages.of(table.key()).rows() == 0)
            .toList();
    session.inTransaction(() -> drop(empty));
    session.execute("CHECKPOINT");
    empty.forEach(table -> ages.forget(table.key()));
  }

  /** Drops the tables with their views, and the schemas that are then empty. */
  private void drop(List<CatalogTable> tables) throws SQLException {
    for (CatalogTable table : tables) {
      session.execute("DROP TABLE " + table.sql());
      session.executeAll(MergedView.removals(table.schema(), MergedView.publicName(table.name())));
    }
    for (String schema :
        session.texts(
            "SELECT schema_name FROM duckdb_schemas() WHERE schema_name LIKE '%.%' EXCEPT SELECT"
                + " schema_name FROM duckdb_columns()")) {
      session.execute("DROP SCHEMA " + SqlText.identifier(schema));
    }
  }
}

package io.headwater.local;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.sql.Connection;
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
final class Trimmer {
  /** Bounds a transaction's memory. */
  private static final long MAX_ROWS_AT_ONCE = 4L * Sizes.MB;

  /** Past this, a table is dropped with its last row, so that invented names do not pile up. */
  private static final int MAX_TABLES = 1024;

  private final Connection connection;
  private final RowAges ages;
  private final RowCountFile rowCount;

  /**
   * The file's used blocks, by estimate.
   *
   * @param scale what makes the layouts' bytes add up to the used bytes
   */
  record Usage(List<Layout> layouts, double scale) {
    long bytes(ToLongFunction<Layout> part) {
      return (long) (scale * layouts.stream().mapToLong(part).sum());
    }

    long deletedBytes() {
      return bytes(layout -> layout.bytesUpTo(0));
    }

    long liveBytes() {
      return bytes(Layout::bytes) - deletedBytes();
    }
  }

  Trimmer(Connection connection, RowAges ages, RowCountFile rowCount) {
    this.connection = connection;
    this.ages = ages;
    this.rowCount = rowCount;
  }

  Usage usage() throws SQLException {
    List<Layout> layouts = new ArrayList<>();
    for (CatalogTable table : CatalogTable.ours(connection)) {
      layouts.add(Layout.read(connection, table));
    }
    long sum = layouts.stream().mapToLong(Layout::bytes).sum();
    return new Usage(layouts, (double) Layout.usedBytes(connection) / Math.max(1, sum));
  }

  void deleteReceivedBy(long time) throws IOException, SQLException {
    Map<CatalogTable, Long> rows = new LinkedHashMap<>();
    CatalogTable.ours(connection)
        .forEach(table -> rows.put(table, ages.of(table.key()).rowsBy(time)));
    delete(rows, RowAges.Cause.RETENTION);
  }

  /** Deletes the oldest rows of all tables, until the others take about this much. */
  void deleteDownTo(long targetBytes) throws IOException, SQLException {
    Usage usage = usage();
    long excess = usage.bytes(Layout::bytes) - targetBytes;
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
    for (Layout layout : usage.layouts()) {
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
      Sql.execute(connection, "BEGIN");
      for (Map.Entry<CatalogTable, Long> table : step.entrySet()) {
        deleteFirst(table.getKey(), table.getValue());
      }
      Sql.execute(connection, "COMMIT");
      step.forEach((table, count) -> ages.removeFirst(table.key(), count, cause));
      Sql.execute(connection, "CHECKPOINT");
      step.forEach((table, count) -> rows.merge(table, -count, Long::sum));
      rows.values().removeIf(count -> count == 0);
    }
    dropEmptyTables();
    ages.save();
  }

  /**
   * A table's last row goes in a step of its own. DuckDB then rewrites its list of the deleted rows
   * into a block that was just freed; else that list would hold the file's end in place.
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

  private void deleteFirst(CatalogTable table, long rows) throws SQLException {
    long last =
        Sql.number(
            connection, "SELECT rowid FROM " + table.numbered() + " LIMIT 1 OFFSET " + (rows - 1));
    table.changeByRowId(
        connection,
        () -> Sql.execute(connection, "DELETE FROM " + table.sql() + " WHERE rowid <= " + last));
  }

  private void dropEmptyTables() throws SQLException {
    if (ages.tables() <= MAX_TABLES) {
      return;
    }
    List<CatalogTable> empty =
        CatalogTable.ours(connection).stream()
            .filter(table -> ages.of(table.key()).rows() == 0)
            .toList();
    Sql.execute(connection, "BEGIN");
    for (CatalogTable table : empty) {
      Sql.execute(connection, "DROP TABLE " + table.sql());
      for (String removal :
          MergedView.removals(table.schema(), MergedView.publicName(table.name()))) {
        Sql.execute(connection, removal);
      }
    }
    for (String schema :
        Sql.texts(
            connection,
            "SELECT schema_name FROM duckdb_schemas() WHERE schema_name LIKE '%.%' EXCEPT SELECT"
                + " schema_name FROM duckdb_columns()")) {
      Sql.execute(connection, "DROP SCHEMA " + Sql.identifier(schema));
    }
    Sql.execute(connection, "COMMIT");
    Sql.execute(connection, "CHECKPOINT");
    empty.forEach(table -> ages.forget(table.key()));
  }
}

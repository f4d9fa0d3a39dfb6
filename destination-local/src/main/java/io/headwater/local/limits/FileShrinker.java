package io.headwater.local.limits;

import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.sql.SqlText;
import io.headwater.local.table.CatalogTable;
import io.headwater.local.table.ProgressTable;
import io.headwater.local.table.RowGroupLayout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes the database's file shorter, and needs no free disk for it.
 *
 * <p>DuckDB gives back only the free blocks at the file's end, and the oldest rows are at its
 * start. But a checkpoint rewrites each changed column of a row group into the lowest free blocks.
 * So one value in each column near the end is changed and changed back, within one transaction.
 */
record FileShrinker(DuckDbSession session, DatabaseFile database) {
  private static final int MAX_CHUNKS_AT_ONCE = 64;
  private static final String SAVED = "temp.main.saved";
  private static final String CHUNKS =
      "SELECT row_group_id, column_name, list_unique(flatten(list(blocks))) FROM %s GROUP BY ALL"
          + " HAVING max(list_max(blocks)) >= %s ORDER BY ALL";

  private record RowIds(long first, long end) {}

  /** One column of one row group. */
  private record Chunk(String column, RowIds rows, long blocks) {}

  /** Shrinks the file. Every commit must be a checkpoint, and no query may run. */
  void run() throws SQLException {
    long blockBytes = session.blockBytes();
    long usedBlocks = session.usedBytes() / blockBytes;
    long freeBlocks = database.fileBytes() / blockBytes - usedBlocks;
    long firstToEmpty = usedBlocks + usedBlocks / 16 + 4;
    for (CatalogTable table : CatalogTable.all(session)) {
      if (!table.holdsRecords() && !ProgressTable.is(table)) {
        continue;
      }
      List<Chunk> some = new ArrayList<>();
      long blocks = 0;
      for (Chunk chunk : chunksFrom(table, firstToEmpty)) {
        if (blocks + chunk.blocks() > freeBlocks / 2 || some.size() == MAX_CHUNKS_AT_ONCE) {
          move(table, some);
          some.clear();
          blocks = 0;
        }
        // A chunk that the free blocks cannot hold would make the file longer.
        if (chunk.blocks() <= freeBlocks) {
          some.add(chunk);
          blocks += chunk.blocks();
        }
      }
      move(table, some);
    }
    moveMetadata();
  }

  private List<Chunk> chunksFrom(CatalogTable table, long firstBlock) throws SQLException {
    List<RowGroupLayout.Group> groups = RowGroupLayout.read(session, table).groups();
    Map<Long, RowIds> byGroup = new HashMap<>();
    // Count from the end, since deleted groups leave a gap before the first id.
    long end = table.endRowId(session);
    for (int index = groups.size() - 1; index >= 0; index--) {
      RowGroupLayout.Group group = groups.get(index);
      byGroup.put(group.id(), new RowIds(end - group.rows(), end));
      end -= group.rows();
    }
    List<Chunk> chunks = new ArrayList<>();
    session.forEachRow(
        CHUNKS.formatted(table.segments(), firstBlock),
        row -> {
          RowIds rows = byGroup.get(row.getLong(1));
          if (rows != null) {
            chunks.add(new Chunk(row.getString(2), rows, row.getLong(3)));
          }
        });
    return chunks;
  }

  private void move(CatalogTable table, List<Chunk> chunks) throws SQLException {
    if (chunks.isEmpty()) {
      return;
    }
    database.requireRunning();
    session.inTransaction(() -> table.changeByRowId(session, () -> touch(table, chunks)));
    session.execute("CHECKPOINT");
  }

  private void touch(CatalogTable table, List<Chunk> chunks) throws SQLException {
    for (Chunk chunk : chunks) {
      touch(table, chunk);
    }
  }

  /** Changes one value and changes it back, since DuckDB ignores an update that changes nothing. */
  private void touch(CatalogTable table, Chunk chunk) throws SQLException {
    String column =
        SqlText.identifier(
            chunk.column().equalsIgnoreCase("rowid") ? CatalogTable.RENAMED_ROWID : chunk.column());
    session.execute(
        String.format(
            "CREATE TEMP TABLE saved AS SELECT id, value, CASE WHEN value IS NULL THEN"
                + " coalesce(try(cast_to_type('0', value)), try(cast_to_type('2000-01-01', value)))"
                + " END AS other FROM (SELECT rowid AS id, %s AS value FROM %s WHERE rowid >= %s"
                + " AND rowid < %s LIMIT 1)",
            column, table.sql(), chunk.rows().first(), chunk.rows().end()));
    for (long id : session.numbers("SELECT id FROM " + SAVED)) {
      for (String name : List.of("other", "value")) {
        String value = "(SELECT " + name + " FROM " + SAVED + ")";
        session.execute(
            "UPDATE " + table.sql() + " SET " + column + " = " + value + " WHERE rowid = " + id);
      }
    }
    session.execute("DROP TABLE " + SAVED);
  }

  /** Rewrites all the metadata twice. DuckDB would skip a checkpoint that had nothing to save. */
  private void moveMetadata() throws SQLException {
    session.execute("SET experimental_metadata_reuse = false");
    session.execute("CREATE SCHEMA IF NOT EXISTS compaction");
    session.execute("CHECKPOINT");
    session.execute("DROP SCHEMA compaction");
    session.execute("CHECKPOINT");
    session.execute("SET experimental_metadata_reuse = true");
  }
}

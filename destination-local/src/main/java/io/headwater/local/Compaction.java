package io.headwater.local;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes the file shorter, and needs no free disk for it.
 *
 * <p>DuckDB gives back only the free blocks at the file's end, and the oldest rows are at its
 * start. But a checkpoint rewrites each changed column of a row group into the lowest free blocks.
 * So one value in each column near the end is changed and changed back, within one transaction.
 */
final class Compaction {
  private static final int MAX_CHUNKS_AT_ONCE = 64;
  private static final String SAVED = "temp.main.saved";

  /** One column of one row group. */
  private record Chunk(String column, long firstRowId, long endRowId, long blocks) {}

  private final Connection connection;
  private final Database database;

  Compaction(Connection connection, Database database) {
    this.connection = connection;
    this.database = database;
  }

  /** Every commit must be a checkpoint, and no query may run. */
  void run() throws SQLException {
    long blockBytes = Layout.blockBytes(connection);
    long usedBlocks = Layout.usedBytes(connection) / blockBytes;
    long freeBlocks = database.fileBytes() / blockBytes - usedBlocks;
    long firstToEmpty = usedBlocks + usedBlocks / 16 + 4;
    for (CatalogTable table : CatalogTable.all(connection)) {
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
        // One that the free blocks cannot hold would make the file longer.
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
    List<Layout.Group> groups = Layout.read(connection, table).groups();
    Map<Long, Layout.Group> byId = new HashMap<>();
    Map<Long, Long> ends = new HashMap<>();
    // From the end, since deleted groups leave a gap before the first id.
    long end = table.endRowId(connection);
    for (int index = groups.size() - 1; index >= 0; index--) {
      Layout.Group group = groups.get(index);
      byId.put(group.id(), group);
      ends.put(group.id(), end);
      end -= group.rows();
    }
    List<Chunk> chunks = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet found =
            statement.executeQuery(
                "SELECT row_group_id, column_name, list_unique(flatten(list(blocks))) FROM "
                    + Layout.segments(table)
                    + " GROUP BY ALL HAVING max(list_max(blocks)) >= "
                    + firstBlock
                    + " ORDER BY ALL")) {
      while (found.next()) {
        Layout.Group group = byId.get(found.getLong(1));
        if (group != null) {
          long last = ends.getOrDefault(group.id(), 0L);
          chunks.add(new Chunk(found.getString(2), last - group.rows(), last, found.getLong(3)));
        }
      }
    }
    return chunks;
  }

  private void move(CatalogTable table, List<Chunk> chunks) throws SQLException {
    if (chunks.isEmpty()) {
      return;
    }
    database.requireRunning();
    Sql.execute(connection, "BEGIN");
    table.changeByRowId(
        connection,
        () -> {
          for (Chunk chunk : chunks) {
            touch(table, chunk);
          }
        });
    Sql.execute(connection, "COMMIT");
    Sql.execute(connection, "CHECKPOINT");
  }

  /** DuckDB ignores an update that changes nothing. */
  private void touch(CatalogTable table, Chunk chunk) throws SQLException {
    String column =
        Sql.identifier(
            chunk.column().equalsIgnoreCase("rowid") ? CatalogTable.RENAMED_ROWID : chunk.column());
    Sql.execute(
        connection,
        String.format(
            "CREATE TEMP TABLE saved AS SELECT id, value, CASE WHEN value IS NULL THEN"
                + " coalesce(try(cast_to_type('0', value)), try(cast_to_type('2000-01-01', value)))"
                + " END AS other FROM (SELECT rowid AS id, %s AS value FROM %s WHERE rowid >= %s"
                + " AND rowid < %s LIMIT 1)",
            column, table.sql(), chunk.firstRowId(), chunk.endRowId()));
    for (long id : Sql.numbers(connection, "SELECT id FROM " + SAVED)) {
      for (String name : List.of("other", "value")) {
        String value = "(SELECT " + name + " FROM " + SAVED + ")";
        Sql.execute(
            connection,
            "UPDATE " + table.sql() + " SET " + column + " = " + value + " WHERE rowid = " + id);
      }
    }
    Sql.execute(connection, "DROP TABLE " + SAVED);
  }

  /** Two checkpoints that rewrite all of it. One with nothing to save would be skipped. */
  private void moveMetadata() throws SQLException {
    Sql.execute(connection, "SET experimental_metadata_reuse = false");
    Sql.execute(connection, "CREATE SCHEMA IF NOT EXISTS compaction");
    Sql.execute(connection, "CHECKPOINT");
    Sql.execute(connection, "DROP SCHEMA compaction");
    Sql.execute(connection, "CHECKPOINT");
    Sql.execute(connection, "SET experimental_metadata_reuse = true");
  }
}

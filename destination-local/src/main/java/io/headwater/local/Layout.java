package io.headwater.local;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * What one table's row groups take in the file. DuckDB frees a group only when all its rows are
 * deleted, so the first group may begin with deleted rows that still take room.
 */
record Layout(CatalogTable table, List<Group> groups, long deletedRows) {
  /** A block that several groups share counts for each. */
  record Group(long id, long rows, long bytes) {}

  static long blockBytes(Connection connection) throws SQLException {
    return ofDatabase(connection, "block_size");
  }

  /** The blocks that hold something, as of the last checkpoint. */
  static long usedBytes(Connection connection) throws SQLException {
    return ofDatabase(connection, "block_size * used_blocks");
  }

  /** The table's segments, with each one's blocks as the list {@code blocks}. */
  static String segments(CatalogTable table) {
    return "(SELECT row_group_id, column_name, column_path, count, list_filter([block_id] ||"
        + " coalesce(additional_block_ids, []), lambda id: id >= 0) AS blocks FROM"
        + " pragma_storage_info("
        + Sql.literal(table.sql())
        + "))";
  }

  static Layout read(Connection connection, CatalogTable table) throws SQLException {
    long blockBytes = blockBytes(connection);
    List<Group> groups = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet found =
            statement.executeQuery(
                "SELECT row_group_id, sum(count) FILTER (column_path = '[0]'),"
                    + " list_unique(flatten(list(blocks))) FROM "
                    + segments(table)
                    + " GROUP BY ALL ORDER BY ALL")) {
      while (found.next()) {
        // A group of constants has no block, but it has metadata.
        long bytes = Math.max(table.columns(), found.getLong(3) * blockBytes);
        groups.add(new Group(found.getLong(1), found.getLong(2), bytes));
      }
    }
    long stored = groups.stream().mapToLong(Group::rows).sum();
    return new Layout(table, groups, Math.max(0, stored - table.count(connection)));
  }

  long bytes() {
    return groups.stream().mapToLong(Group::bytes).sum();
  }

  /** What the deleted rows and the first of the others take. */
  long bytesUpTo(long rows) {
    long left = deletedRows + rows;
    double bytes = 0;
    for (int group = 0; group < groups.size() && left > 0; group++) {
      Group next = groups.get(group);
      bytes += next.bytes() * Math.min(1, (double) left / next.rows());
      left -= next.rows();
    }
    return (long) bytes;
  }

  /** The rows that keep the deleted ones from being freed. */
  long rowsBesideDeleted() {
    return deletedRows == 0 ? 0 : Math.max(0, groups.get(0).rows() - deletedRows);
  }

  long meanRowBytes() {
    return bytes() / Math.max(1, groups.stream().mapToLong(Group::rows).sum());
  }

  private static long ofDatabase(Connection connection, String expression) throws SQLException {
    return Sql.number(
        connection,
        "SELECT "
            + expression
            + " FROM pragma_database_size() WHERE database_name = current_database()");
  }
}

package io.headwater.local.table;

import io.headwater.local.sql.DuckDbSession;
import java.sql.SQLException;
import java.util.List;

/**
 * What one table's row groups take in the file. DuckDB frees a group only when all its rows are
 * deleted, so the first group may begin with deleted rows that still take room.
 */
public record RowGroupLayout(CatalogTable table, List<Group> groups, long deletedRows) {
  private static final String SIZES =
      "SELECT row_group_id, sum(count) FILTER (column_path = '[0]'),"
          + " list_unique(flatten(list(blocks))) FROM %s GROUP BY ALL ORDER BY ALL";

  /** One row group. A block that several groups share counts for each. */
  public record Group(long id, long rows, long bytes) {}

  public static RowGroupLayout read(DuckDbSession session, CatalogTable table) throws SQLException {
    long blockBytes = session.blockBytes();
    List<Group> groups =
        session.list(
            SIZES.formatted(table.segments()),
            row -> {
              // A group of constants has no block, but it has metadata.
              long bytes = Math.max(table.columns(), row.getLong(3) * blockBytes);
              return new Group(row.getLong(1), row.getLong(2), bytes);
            });
    long stored = groups.stream().mapToLong(Group::rows).sum();
    return new RowGroupLayout(table, groups, Math.max(0, stored - table.count(session)));
  }

  public long bytes() {
    return groups.stream().mapToLong(Group::bytes).sum();
  }

  /** The bytes of the deleted rows, and of this many of the rows after them. */
  public long bytesUpTo(long rows) {
    long left = deletedRows + rows;
    double bytes = 0;
    for (int group = 0; group < groups.size() && left > 0; group++) {
      Group next = groups.get(group);
      bytes += next.bytes() * Math.min(1, (double) left / next.rows());
      left -= next.rows();
    }
    return (long) bytes;
  }

  /** The rows that share a group with the deleted ones, and so keep them from being freed. */
  public long rowsBesideDeleted() {
    return deletedRows == 0 ? 0 : Math.max(0, groups.get(0).rows() - deletedRows);
  }

  public long meanRowBytes() {
    return bytes() / Math.max(1, groups.stream().mapToLong(Group::rows).sum());
  }
}

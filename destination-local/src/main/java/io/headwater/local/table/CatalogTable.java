package io.headwater.local.table;

import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.sql.SqlText;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table as DuckDB lists it, in the session's current database. */
public record CatalogTable(String schema, String name, int columns, boolean hidesRowIds) {
  /** A temporary name for a sender's rowid column. Its control character rules out any clash. */
  public static final String RENAMED_ROWID = "rowid\u0001";

  public static List<CatalogTable> all(DuckDbSession session) throws SQLException {
    return session.list(
        "SELECT schema_name, table_name, count(*), bool_or(lower(column_name) = 'rowid') FROM"
            + " duckdb_columns() WHERE database_name = current_database() AND table_oid IN (SELECT"
            + " table_oid FROM duckdb_tables()) GROUP BY ALL ORDER BY ALL",
        row ->
            new CatalogTable(row.getString(1), row.getString(2), row.getInt(3), row.getBoolean(4)));
  }

  /** The tables of records: not the progress table, nor one whose name no sender can have given. */
  public static List<CatalogTable> ofRecords(DuckDbSession session) throws SQLException {
    return all(session).stream().filter(CatalogTable::holdsRecords).toList();
  }

  public boolean holdsRecords() {
    return schema.contains(".");
  }

  /** The name that senders use, in lower case. */
  public String key() {
    return (schema + "." + MergedView.publicName(name)).toLowerCase(Locale.ROOT);
  }

  public String sql() {
    return SqlText.qualified(schema, name);
  }

  /** The table with its columns as c0, c1 and so on, so that none hides {@code rowid}. */
  public String numbered() {
    return IntStream.range(0, columns)
        .mapToObj(column -> "c" + column)
        .collect(Collectors.joining(", ", sql() + " AS numbered(", ")"));
  }

  /** SQL for the table's segments, with each one's blocks as the list {@code blocks}. */
  public String segments() {
    String blocks =
        "list_filter([block_id] || coalesce(additional_block_ids, []), lambda id: id >= 0)";
    String from = " AS blocks FROM pragma_storage_info(" + SqlText.literal(sql()) + ")";
    return "(SELECT row_group_id, column_name, column_path, count, " + blocks + from + ")";
  }

  public long count(DuckDbSession session) throws SQLException {
    return session.number("SELECT count(*) FROM " + sql());
  }

  /** One more than the last row's id. */
  public long endRowId(DuckDbSession session) throws SQLException {
    return session.number("SELECT max(rowid) + 1 FROM " + numbered());
  }

  /**
   * Runs statements that name {@code rowid}, inside the caller's transaction. A sender's column of
   * that name is renamed meanwhile.
   */
  public void changeByRowId(DuckDbSession session, DuckDbSession.Work changes) throws SQLException {
    if (!hidesRowIds) {
      changes.run();
      return;
    }
    String own =
        session.texts("SELECT column_name FROM (DESCRIBE " + sql() + ")").stream()
            .filter("rowid"::equalsIgnoreCase)
            .findFirst()
            .orElseThrow();
    rename(session, own, RENAMED_ROWID);
    changes.run();
    rename(session, RENAMED_ROWID, own);
  }

  private void rename(DuckDbSession session, String from, String to) throws SQLException {
    String names = SqlText.identifier(from) + " TO " + SqlText.identifier(to);
    session.execute("ALTER TABLE " + sql() + " RENAME " + names);
  }
}

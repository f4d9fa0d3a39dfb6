package io.headwater.core.ddl;

import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.OtlpTable;
import io.headwater.core.schema.TableSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the SQL for the tables of one destination.
 *
 * @param principal who is granted each table
 * @param required the columns that the destination's config puts in every row
 */
public record TableSql(SqlDialect dialect, String principal, List<Column> required) {
  /** The table's own columns and the required ones. If both have a name, the required wins. */
  public List<Column> columnsOf(NewTable table) {
    Map<String, Column> byName = new LinkedHashMap<>();
    Stream.concat(table.columns().stream(), required.stream())
        .forEach(column -> byName.put(column.name().toLowerCase(Locale.ROOT), column));
    return List.copyOf(byName.values());
  }

  /** The statements that create a table and grant it, each with a line end. */
  public String create(NewTable table) {
    return dialect.create(
        new NewTable(table.name(), table.kind(), columnsOf(table), table.onlyNull()), principal);
  }

  /**
   * Advice for a table that has no column by which to find rows that were delivered twice. Null if
   * the table has such a column, as an OTLP table does in record_id, or if its schema is unknown.
   */
  public @Nullable String recordIdAdvice(TableName table, @Nullable TableSchema schema) {
    SystemColumn id = SystemColumn.HW_ID;
    if (schema == null
        || !schema.isFixed()
        || schema.systemColumns().containsKey(id)
        || Stream.of(OtlpTable.values()).anyMatch(otlp -> otlp.isLayoutOf(schema))) {
      return null;
    }
    String column = dialect.column(new Column(id.column(), TableSchema.typeOf(id), true), false);
    return ("%s has no %s column, so rows that are delivered twice cannot be found. To add it, run:"
            + " ALTER TABLE %s ADD COLUMN %s;")
        .formatted(table, id.column(), dialect.table(table, false), column);
  }
}

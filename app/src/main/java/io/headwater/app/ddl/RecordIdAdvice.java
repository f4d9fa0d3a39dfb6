package io.headwater.app.ddl;

import io.headwater.app.config.DestinationConfig;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.OtlpTable;
import io.headwater.core.schema.TableSchema;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says that a cloud table has no column by which to find the rows that were delivered twice. */
public final class RecordIdAdvice {
  private static final SystemColumn ID = SystemColumn.HW_ID;

  private RecordIdAdvice() {}

  /** Null if the table has such a column, as an OTLP table does in record_id, or is not known. */
  public static @Nullable String of(
      DestinationConfig destination, TableName table, @Nullable TableSchema schema) {
    if (schema == null
        || !schema.isFixed()
        || schema.systemColumns().containsKey(ID)
        || Stream.of(OtlpTable.values()).anyMatch(otlp -> otlp.isLayoutOf(schema))) {
      return null;
    }
    Dialect dialect = Dialect.of(destination);
    return ("%s has no %s column, so rows that are delivered twice cannot be found. To add it, run:"
            + " ALTER TABLE %s ADD COLUMN %s;")
        .formatted(
            table,
            ID.column(),
            dialect.table(table, false),
            dialect.column(new Column(ID.column(), TableSchema.typeOf(ID), true)));
  }
}

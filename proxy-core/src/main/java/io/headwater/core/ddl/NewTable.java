package io.headwater.core.ddl;

import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.OtlpTable;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A table to be created.
 *
 * @param onlyNull the columns whose type is a guess, since no sample had a value
 */
public record NewTable(TableName name, Kind kind, List<Column> columns, Set<String> onlyNull) {
  /** The rescue column of a suggested table. */
  public static final String RESCUE_COLUMN = "rescued";

  /** The origin of the table's columns. */
  public enum Kind {
    /** The columns are senders' fields. */
    SUGGESTED(SystemColumn.HW_RECEIVED_AT.column()),
    /** The table holds the gateway's reports on itself. */
    REPORT(""),
    OTLP_SPANS("time, service_name, trace_id"),
    OTLP("time, service_name");

    private final String clusterBy;

    Kind(String clusterBy) {
      this.clusterBy = clusterBy;
    }

    /** The columns to cluster by, or empty. */
    public String clusterBy() {
      return clusterBy;
    }
  }

  /** A report table, from a list of columns such as {@code "gateway STRING, ready BOOLEAN"}. */
  public static NewTable report(TableName name, String columns) {
    List<Column> parsed =
        Stream.of(columns.split(", ", -1))
            .map(column -> column.split(" ", 2))
            .map(parts -> new Column(parts[0], Scalar.valueOf(parts[1]), true))
            .toList();
    return new NewTable(name, Kind.REPORT, parsed, Set.of());
  }

  public static NewTable otlp(TableName name, OtlpTable layout) {
    Kind kind = layout == OtlpTable.SPANS ? Kind.OTLP_SPANS : Kind.OTLP;
    return new NewTable(name, kind, layout.schema().columns(), Set.of());
  }

  /** Whether to quote all names: a sender may choose a word that SQL reserves in the future. */
  public boolean quotesAll() {
    return kind == Kind.SUGGESTED;
  }
}

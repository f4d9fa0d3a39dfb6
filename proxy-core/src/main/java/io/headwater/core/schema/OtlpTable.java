package io.headwater.core.schema;

import static io.headwater.core.schema.ColumnType.Scalar.BIGINT;
import static io.headwater.core.schema.ColumnType.Scalar.BOOLEAN;
import static io.headwater.core.schema.ColumnType.Scalar.DATE;
import static io.headwater.core.schema.ColumnType.Scalar.DOUBLE;
import static io.headwater.core.schema.ColumnType.Scalar.INT;
import static io.headwater.core.schema.ColumnType.Scalar.STRING;
import static io.headwater.core.schema.ColumnType.Scalar.TIMESTAMP;
import static io.headwater.core.schema.ColumnType.Scalar.VARIANT;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Databricks' OpenTelemetry tables, in version 2 of their layout. */
@SuppressWarnings("ImmutableEnumChecker") // A TableSchema is immutable.
public enum OtlpTable {
  SPANS("otlp/traces", spans(), "span_schema_url"),
  LOGS("otlp/logs", logs(), "log_schema_url"),
  METRICS("otlp/metrics", metrics(), "metric_schema_url");

  private final String source;
  private final TableSchema schema;

  OtlpTable(String source, Fields own, String schemaUrlColumn) {
    this.source = source;
    Fields scope = fields(STRING, "name", "version").and(attributes());
    Fields all =
        fields(STRING, "record_id")
            .and(TIMESTAMP, "time")
            .and(DATE, "date")
            .and(STRING, "service_name")
            .and(own)
            .and(attributes().struct(), "resource")
            .and(STRING, "resource_schema_url")
            .and(scope.struct(), "instrumentation_scope")
            .and(STRING, schemaUrlColumn);
    this.schema = TableSchema.fixed(all.columns(), null);
  }

  /** The table for the records that have this source, or null if it is not an OTLP signal's. */
  public static @Nullable OtlpTable ofSource(String source) {
    for (OtlpTable table : values()) {
      if (table.source.equals(source)) {
        return table;
      }
    }
    return null;
  }

  /** The source of this table's records. The text is stored on disk. */
  public String source() {
    return source;
  }

  public TableSchema schema() {
    return schema;
  }

  /** Whether a table has all these columns, of whatever types. */
  public boolean isLayoutOf(TableSchema table) {
    return schema.columns().stream().allMatch(column -> table.row().positionOf(column.name()) >= 0);
  }

  private static Fields spans() {
    Fields event = fields(BIGINT, "time_unix_nano").and(STRING, "name").and(attributes());
    Fields link =
        fields(STRING, "trace_id", "span_id", "trace_state").and(attributes()).and(INT, "flags");
    return fields(STRING, "trace_id", "span_id", "trace_state", "parent_span_id")
        .and(INT, "flags")
        .and(STRING, "name", "kind")
        .and(BIGINT, "start_time_unix_nano", "end_time_unix_nano")
        .and(attributes())
        .and(arrayOf(event.struct()), "events")
        .and(INT, "dropped_events_count")
        .and(arrayOf(link.struct()), "links")
        .and(INT, "dropped_links_count")
        .and(fields(STRING, "message", "code").struct(), "status");
  }

  private static Fields logs() {
    return fields(STRING, "event_name", "trace_id", "span_id")
        .and(BIGINT, "time_unix_nano", "observed_time_unix_nano")
        .and(STRING, "severity_number", "severity_text")
        .and(VARIANT, "body")
        .and(attributes())
        .and(INT, "flags");
  }

  private static Fields metrics() {
    Fields exemplar =
        fields(BIGINT, "time_unix_nano")
            .and(DOUBLE, "value")
            .and(STRING, "span_id", "trace_id")
            .and(VARIANT, "filtered_attributes");
    Fields exemplars = fields(arrayOf(exemplar.struct()), "exemplars");
    Fields attributesAndFlags = fields(VARIANT, "attributes").and(INT, "flags");
    Fields countAndSum = fields(BIGINT, "count").and(DOUBLE, "sum");
    Fields temporality = fields(STRING, "aggregation_temporality");
    Fields bucketCounts = fields(arrayOf(BIGINT), "bucket_counts");
    Fields buckets = fields(INT, "offset").and(bucketCounts);
    Fields gauge = fields(DOUBLE, "value").and(exemplars).and(attributesAndFlags);
    Fields histogram =
        countAndSum
            .and(bucketCounts)
            .and(arrayOf(DOUBLE), "explicit_bounds")
            .and(exemplars)
            .and(attributesAndFlags)
            .and(DOUBLE, "min", "max")
            .and(temporality);
    Fields exponentialHistogram =
        fields(VARIANT, "attributes")
            .and(countAndSum)
            .and(INT, "scale")
            .and(BIGINT, "zero_count")
            .and(buckets.struct(), "positive_bucket", "negative_bucket")
            .and(INT, "flags")
            .and(exemplars)
            .and(DOUBLE, "min", "max", "zero_threshold")
            .and(temporality);
    Fields summary =
        countAndSum
            .and(arrayOf(fields(DOUBLE, "quantile", "value").struct()), "quantile_values")
            .and(attributesAndFlags);
    return fields(BIGINT, "start_time_unix_nano", "time_unix_nano")
        .and(STRING, "name", "description", "unit", "metric_type")
        .and(gauge.struct(), "gauge")
        .and(gauge.and(temporality).and(BOOLEAN, "is_monotonic").struct(), "sum")
        .and(histogram.struct(), "histogram")
        .and(exponentialHistogram.struct(), "exponential_histogram")
        .and(summary.struct(), "summary")
        .and(VARIANT, "metadata");
  }

  private static Fields attributes() {
    return fields(VARIANT, "attributes").and(INT, "dropped_attributes_count");
  }

  private static ColumnType arrayOf(ColumnType element) {
    return new ColumnType.ArrayOf(element, true);
  }

  private static Fields fields(ColumnType type, String... names) {
    return new Fields(Stream.of(names).map(name -> new Column(name, type, true)).toList());
  }

  private record Fields(List<Column> columns) {
    Fields and(ColumnType type, String... names) {
      return and(fields(type, names));
    }

    Fields and(Fields more) {
      return new Fields(Stream.concat(columns.stream(), more.columns.stream()).toList());
    }

    ColumnType struct() {
      return new ColumnType.Struct(columns);
    }
  }
}

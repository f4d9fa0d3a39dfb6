package io.headwater.otlp;

import java.util.List;

/** Databricks' OpenTelemetry tables, in version 2 of their layout. */
public final class OtlpDdl {
  private static final String EXEMPLARS =
      "exemplars: ARRAY<STRUCT<time_unix_nano: BIGINT, value: DOUBLE, span_id: STRING,"
          + " trace_id: STRING, filtered_attributes: VARIANT>>";
  private static final String BUCKETS = "STRUCT<offset: INT, bucket_counts: ARRAY<BIGINT>>";

  private static final String FIRST =
      """
      record_id STRING
      time TIMESTAMP
      date DATE
      service_name STRING
      """;
  private static final String SPANS =
      """
      trace_id STRING
      span_id STRING
      trace_state STRING
      parent_span_id STRING
      flags INT
      name STRING
      kind STRING
      start_time_unix_nano BIGINT
      end_time_unix_nano BIGINT
      attributes VARIANT
      dropped_attributes_count INT
      events ARRAY<STRUCT<time_unix_nano: BIGINT, name: STRING, attributes: VARIANT, \
      dropped_attributes_count: INT>>
      dropped_events_count INT
      links ARRAY<STRUCT<trace_id: STRING, span_id: STRING, trace_state: STRING, \
      attributes: VARIANT, dropped_attributes_count: INT, flags: INT>>
      dropped_links_count INT
      status STRUCT<message: STRING, code: STRING>
      """;
  private static final String LOGS =
      """
      event_name STRING
      trace_id STRING
      span_id STRING
      time_unix_nano BIGINT
      observed_time_unix_nano BIGINT
      severity_number STRING
      severity_text STRING
      body VARIANT
      attributes VARIANT
      dropped_attributes_count INT
      flags INT
      """;
  private static final String METRICS =
      """
      start_time_unix_nano BIGINT
      time_unix_nano BIGINT
      name STRING
      description STRING
      unit STRING
      metric_type STRING
      gauge STRUCT<value: DOUBLE, %1$s, attributes: VARIANT, flags: INT>
      sum STRUCT<value: DOUBLE, %1$s, attributes: VARIANT, flags: INT, \
      aggregation_temporality: STRING, is_monotonic: BOOLEAN>
      histogram STRUCT<count: BIGINT, sum: DOUBLE, bucket_counts: ARRAY<BIGINT>, \
      explicit_bounds: ARRAY<DOUBLE>, %1$s, attributes: VARIANT, flags: INT, min: DOUBLE, \
      max: DOUBLE, aggregation_temporality: STRING>
      exponential_histogram STRUCT<attributes: VARIANT, count: BIGINT, sum: DOUBLE, scale: INT, \
      zero_count: BIGINT, positive_bucket: %2$s, negative_bucket: %2$s, flags: INT, %1$s, \
      min: DOUBLE, max: DOUBLE, zero_threshold: DOUBLE, aggregation_temporality: STRING>
      summary STRUCT<count: BIGINT, sum: DOUBLE, \
      quantile_values: ARRAY<STRUCT<quantile: DOUBLE, value: DOUBLE>>, attributes: VARIANT, \
      flags: INT>
      metadata VARIANT
      """
          .formatted(EXEMPLARS, BUCKETS);
  private static final String SHARED =
      """
      resource STRUCT<attributes: VARIANT, dropped_attributes_count: INT>
      resource_schema_url STRING
      instrumentation_scope STRUCT<name: STRING, version: STRING, attributes: VARIANT, \
      dropped_attributes_count: INT>
      """;

  private OtlpDdl() {}

  public static String createTable(Signal signal, String table) {
    return "CREATE TABLE "
        + table
        + " (\n  "
        + String.join(",\n  ", columns(signal))
        + "\n)\nCLUSTER BY (time, service_name"
        + (signal == Signal.TRACES ? ", trace_id" : "")
        + ")\nTBLPROPERTIES ('otel.schemaVersion' = 'v2', 'delta.checkpointPolicy' = 'classic');";
  }

  static List<String> columns(Signal signal) {
    String own =
        switch (signal) {
          case TRACES -> SPANS;
          case LOGS -> LOGS;
          case METRICS -> METRICS;
        };
    return (FIRST + own + SHARED + signal.schemaUrlColumn + " STRING").lines().toList();
  }
}

package io.headwater.grpc.otlp;

import io.headwater.core.schema.OtlpTable;
import java.util.Arrays;
import java.util.Locale;

/** A kind of telemetry, with its table layout and its names in OTLP. */
enum Signal {
  TRACES(OtlpTable.SPANS, "trace.v1.TraceService", "span_schema_url", "rejectedSpans"),
  LOGS(OtlpTable.LOGS, "logs.v1.LogsService", "log_schema_url", "rejectedLogRecords"),
  METRICS(
      OtlpTable.METRICS, "metrics.v1.MetricsService", "metric_schema_url", "rejectedDataPoints");

  final OtlpTable layout;
  final String method;
  final String schemaUrlColumn;
  final String rejectedField;
  final String label = name().toLowerCase(Locale.ROOT);
  final String path = "/v1/" + label;

  Signal(OtlpTable layout, String service, String schemaUrlColumn, String rejectedField) {
    this.layout = layout;
    this.method = "/opentelemetry.proto.collector." + service + "/Export";
    this.schemaUrlColumn = schemaUrlColumn;
    this.rejectedField = rejectedField;
  }

  /** The signal with this gRPC method or HTTP path. */
  static Signal at(String methodOrPath) {
    return Arrays.stream(values())
        .filter(each -> each.method.equals(methodOrPath) || each.path.equals(methodOrPath))
        .findFirst()
        .orElseThrow();
  }
}

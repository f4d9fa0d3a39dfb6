package io.headwater.grpc.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.Malformed;
import io.opentelemetry.proto.logs.v1.SeverityNumber;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The columns of spans and log records, and those that all rows of one scope share. */
final class SignalColumns {
  static final int SPAN_START = 7;
  static final int LOG_TIME = 1;
  static final int LOG_OBSERVED_TIME = 11;

  private SignalColumns() {}

  static void span(ColumnWriter span) throws IOException {
    span.traceId(1);
    span.spanId("span_id", 2);
    span.text("trace_state", 3);
    span.spanId("parent_span_id", 4);
    span.fixedFlags(16);
    span.text("name", 5);
    span.enumName("kind", 6, Span.SpanKind::forNumber);
    span.bigint("start_time_unix_nano", SPAN_START);
    span.bigint("end_time_unix_nano", 8);
    span.attributesAndDropped(9);
    span.structs("events", 11, SignalColumns::event);
    span.count("dropped_events_count", 12);
    span.structs("links", 13, SignalColumns::link);
    span.count("dropped_links_count", 14);
    span.struct("status", span.message().message(15), SignalColumns::status);
  }

  static void log(ColumnWriter log) throws IOException {
    log.text("event_name", 12);
    log.traceId(9);
    log.spanId("span_id", 10);
    log.bigint("time_unix_nano", LOG_TIME);
    log.bigint("observed_time_unix_nano", LOG_OBSERVED_TIME);
    log.enumName("severity_number", 2, SeverityNumber::forNumber);
    log.text("severity_text", 3);
    log.json().writeFieldName("body");
    log.values().write(log.message().value(5));
    log.attributesAndDropped(6);
    log.fixedFlags(8);
  }

  /** Writes the columns that come from a ResourceSpans, ResourceLogs or ResourceMetrics. */
  static void resource(ColumnWriter group) throws IOException {
    group.struct("resource", group.message().message(1), each -> each.attributesAndDropped(1));
    group.text("resource_schema_url", 3);
  }

  /** Writes the columns that come from a ScopeSpans, ScopeLogs or ScopeMetrics. */
  static void scope(ColumnWriter group, Signal signal) throws IOException {
    group.struct(
        "instrumentation_scope",
        group.message().message(1),
        scope -> {
          scope.text("name", 1);
          scope.text("version", 2);
          scope.attributesAndDropped(3);
        });
    group.text(signal.schemaUrlColumn, 3);
  }

  /** The resource's attribute {@code service.name}; null if it is missing or is not text. */
  static @Nullable ProtoView serviceName(ProtoView group) throws Malformed {
    byte[] wanted = "service.name".getBytes(UTF_8);
    ProtoView name = null;
    for (ProtoView.Cursor each = group.message(1).fields(); each.next(1); ) {
      ProtoView key = each.value().value(1);
      if (key.length() == wanted.length && Arrays.equals(key.toArray(), wanted)) {
        ProtoView any = each.value().value(2);
        name = any.has(AnyValueWriter.STRING) ? any.value(AnyValueWriter.STRING) : null;
      }
    }
    return name;
  }

  private static void event(ColumnWriter event) throws IOException {
    event.bigint("time_unix_nano", 1);
    event.text("name", 2);
    event.attributesAndDropped(3);
  }

  private static void link(ColumnWriter link) throws IOException {
    link.traceId(1);
    link.spanId("span_id", 2);
    link.text("trace_state", 3);
    link.attributesAndDropped(4);
    link.fixedFlags(6);
  }

  private static void status(ColumnWriter status) throws IOException {
    status.text("message", 2);
    status.enumName("code", 3, Status.StatusCode::forNumber);
  }
}

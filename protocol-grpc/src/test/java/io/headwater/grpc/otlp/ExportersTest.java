package io.headwater.grpc.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.Limits;
import io.headwater.core.testing.Needs;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.storage.QueueFixture;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.logs.Severity;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.exporter.internal.FailedExportException;
import io.opentelemetry.exporter.otlp.http.logs.OtlpHttpLogRecordExporter;
import io.opentelemetry.exporter.otlp.http.metrics.OtlpHttpMetricExporter;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.exporter.otlp.logs.OtlpGrpcLogRecordExporter;
import io.opentelemetry.exporter.otlp.metrics.OtlpGrpcMetricExporter;
import io.opentelemetry.exporter.otlp.trace.OtlpGrpcSpanExporter;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.logs.SdkLoggerProvider;
import io.opentelemetry.sdk.logs.export.SimpleLogRecordProcessor;
import io.opentelemetry.sdk.metrics.Aggregation;
import io.opentelemetry.sdk.metrics.InstrumentSelector;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.View;
import io.opentelemetry.sdk.metrics.export.PeriodicMetricReader;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** OpenTelemetry's own exporters, for Java and JavaScript. */
@Tag("slow")
class ExportersTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final Resource RESOURCE =
      Resource.create(Attributes.of(AttributeKey.stringKey("service.name"), "press"));

  enum Transport {
    GRPC,
    HTTP
  }

  @TempDir Path directory;
  private OtlpGateway gateway;

  @AfterEach
  void close() throws IOException {
    if (gateway != null) {
      gateway.close();
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachSignalArrives(Transport transport) throws Exception {
    gateway =
        new OtlpGateway(
            new QueueFixture(directory, QueueFixture.settings(32 * Sizes.MB)),
            Limits.DEFAULTS,
            true);
    SpanData span = span("stamp");
    assertThat(outcome(export(transport, span))).isEqualTo("OK");
    sendLog(transport == Transport.GRPC);
    sendMetrics(transport == Transport.GRPC);

    JsonNode row = gateway.rows(Signal.TRACES).get(0);
    assertThat(row.get("trace_id").asText()).isEqualTo(span.getTraceId());
    assertThat(row.get("time").asLong()).isEqualTo(span.getStartEpochNanos() / 1000);
    assertThat(row.get("kind").asText()).isEqualTo("SPAN_KIND_SERVER");
    assertThat(row.get("service_name").asText()).isEqualTo("press");
    assertThat(row.at("/events/0/name").asText()).isEqualTo("closed");
    JsonNode log = gateway.rows(Signal.LOGS).get(0);
    assertThat(log.get("severity_number").asText()).isEqualTo("SEVERITY_NUMBER_WARN");
    assertThat(log.get("time").asLong())
        .isEqualTo(log.get("observed_time_unix_nano").asLong() / 1000);
    Map<String, JsonNode> points = new HashMap<>();
    for (JsonNode point : gateway.rows(Signal.METRICS)) {
      String type = point.get("metric_type").asText();
      points.put(type, point.get(type));
    }
    assertThat(points.get("gauge").get("value").asDouble()).isEqualTo(1.5);
    assertThat(points.get("sum").get("is_monotonic").asBoolean()).isTrue();
    assertThat(points.get("histogram").get("max").asDouble()).isEqualTo(7);
    assertThat(points.get("exponential_histogram").at("/positive_bucket/bucket_counts"))
        .hasToString("[1]");
  }

  @ParameterizedTest
  @EnumSource
  void successComesOnlyAfterTheSync(Transport transport) throws Exception {
    gateway =
        new OtlpGateway(
            new QueueFixture(directory, QueueFixture.settings(32 * Sizes.MB)),
            Limits.DEFAULTS,
            true);
    gateway.store().gate().hold();
    CompletableResultCode first = export(transport, span("held"));
    gateway.store().gate().awaitHeld();
    await().during(Duration.ofMillis(200)).until(() -> !first.isDone());
    gateway.store().gate().release();
    assertThat(outcome(first)).isEqualTo("OK");

    gateway.store().gate().fail();
    assertThat(outcome(export(transport, span("lost"))))
        .isEqualTo(transport == Transport.GRPC ? "14" : "503");
  }

  @ParameterizedTest
  @CsvSource({"GRPC, 14", "HTTP, 429|503"})
  void aFullQueueGivesACodeThatExportersRetry(Transport transport, String code) throws Exception {
    gateway =
        new OtlpGateway(
            new QueueFixture(directory, QueueFixture.settings(32 * Sizes.MB)),
            Limits.DEFAULTS,
            true);
    gateway.store().fill();
    assertThat(outcome(export(transport, span("late")))).matches(code);
  }

  @ParameterizedTest
  @CsvSource({
    "GRPC, right, local.default.t, OK", "GRPC, right, main.hr.pay, 7",
        "GRPC, wrong, local.default.t, 16",
    "GRPC, right, no-table, 3", "HTTP, right, local.default.t, OK", "HTTP, right, main.hr.pay, 403",
    "HTTP, wrong, local.default.t, 401"
  })
  void theHeadersNameTheClientAndTheTable(
      Transport transport, String secret, String table, String code) throws Exception {
    gateway =
        new OtlpGateway(
            new QueueFixture(directory, QueueFixture.settings(32 * Sizes.MB)),
            Limits.DEFAULTS,
            false);
    Map<String, String> headers =
        Map.of(
            "authorization",
            "Bearer " + (secret.equals("right") ? TestClients.PUMP_SECRET : secret),
            "x-databricks-zerobus-table-name",
            table);

    assertThat(outcome(export(transport, span("named"), headers))).isEqualTo(code);
    assertThat(gateway.store().counts().queued()).isEqualTo(code.equals("OK") ? 1 : 0);
    assertThat(gateway.store().records("local.default.t"))
        .hasSize(code.equals("OK") ? 1 : 0)
        .allMatch(record -> record.envelope().sender().device().equals("pump"));
  }

  @ParameterizedTest
  @CsvSource({
    "GRPC, '', no table for traces", "HTTP, '', no table for traces",
    "GRPC, main.hr.pay, may not write", "HTTP, main.hr.pay, may not write",
    "GRPC, no-table, no-table", "HTTP, no-table, no-table"
  })
  void theListOfDevicesHearsOfARefusalOnce(Transport transport, String table, String reason)
      throws Exception {
    gateway =
        new OtlpGateway(
            new QueueFixture(directory, QueueFixture.settings(32 * Sizes.MB)),
            Limits.DEFAULTS,
            false,
            OtlpGateway.NO_TABLES);
    Map<String, String> headers =
        Map.of(
            "authorization",
            "Bearer " + TestClients.PUMP_SECRET,
            "x-databricks-zerobus-table-name",
            table);

    assertThat(outcome(export(transport, span("refused"), headers))).isNotEqualTo("OK");
    assertThat(gateway.ingest().devices().all())
        .singleElement()
        .satisfies(
            device -> {
              assertThat(device.refused()).isEqualTo(1);
              assertThat(device.lastRefusal().text()).contains(reason);
            });
  }

  @ParameterizedTest
  @CsvSource({"GRPC, 8", "HTTP, 413"})
  void aRequestThatInflatesPastTheLimitIsRefused(Transport transport, String code)
      throws Exception {
    gateway =
        new OtlpGateway(
            new QueueFixture(directory, QueueFixture.settings(32 * Sizes.MB)),
            TestLimits.of(10_000, 50_000, 128, Sizes.MB, 100, TIMEOUT),
            true);
    assertThat(outcome(export(transport, span("x".repeat(60_000))))).isEqualTo(code);
    assertThat(gateway.ingest().refusals().get(RefusalCounts.Outcome.REFUSED)).isEqualTo(1);
  }

  @Test
  void theJavaScriptExportersAreUnderstood() throws Exception {
    Path clients = Path.of("src/test/clients");
    Needs.program("node");
    Needs.that(Files.exists(clients.resolve("node_modules")), "needs npm install in " + clients);
    gateway =
        new OtlpGateway(
            new QueueFixture(directory, QueueFixture.settings(32 * Sizes.MB)),
            Limits.DEFAULTS,
            true);
    ProcessBuilder builder =
        new ProcessBuilder("node", clients + "/export.js", gateway.httpUrl(), gateway.grpcUrl());
    builder.environment().put("no_proxy", "127.0.0.1");
    Process node = builder.redirectErrorStream(true).start();
    String output = new String(node.getInputStream().readAllBytes(), UTF_8);
    assertThat(node.waitFor()).as(output).isZero();

    List<JsonNode> spans = gateway.rows(Signal.TRACES);
    assertThat(spans).map(row -> row.get("name").asText()).containsExactly("by-http", "by-grpc");
    assertThat(spans.get(0).get("trace_id").asText()).matches("[0-9a-f]{32}");
    assertThat(spans.get(0).get("attributes")).hasToString("{\"items\":3,\"huge\":1.0E21}");
    assertThat(gateway.rows(Signal.LOGS).get(0).at("/body/door").asText()).isEqualTo("open");
    assertThat(gateway.rows(Signal.METRICS).get(0).at("/histogram/sum").asDouble()).isEqualTo(7.5);
  }

  private static SpanData span(String name) {
    try (SdkTracerProvider tracers = SdkTracerProvider.builder().setResource(RESOURCE).build()) {
      var span = tracers.get("line").spanBuilder(name).setSpanKind(SpanKind.SERVER).startSpan();
      span.addEvent("closed").end();
      return ((ReadableSpan) span).toSpanData();
    }
  }

  private CompletableResultCode export(Transport transport, SpanData span) {
    return export(transport, span, Map.of());
  }

  private CompletableResultCode export(
      Transport transport, SpanData span, Map<String, String> headers) {
    SpanExporter exporter =
        transport == Transport.GRPC
            ? OtlpGrpcSpanExporter.builder()
                .setEndpoint(gateway.grpcUrl())
                .setHeaders(() -> headers)
                .setCompression("gzip")
                .setRetryPolicy(null)
                .setTimeout(TIMEOUT)
                .build()
            : OtlpHttpSpanExporter.builder()
                .setEndpoint(gateway.httpUrl() + "/v1/traces")
                .setHeaders(() -> headers)
                .setCompression("gzip")
                .setRetryPolicy(null)
                .setTimeout(TIMEOUT)
                .build();
    return exporter.export(List.of(span));
  }

  /** OK, or the status that the exporter saw. */
  private static String outcome(CompletableResultCode result) {
    Throwable failure = result.join(1, TimeUnit.MINUTES).getFailureThrowable();
    if (failure instanceof FailedExportException.GrpcExportException grpc
        && grpc.failedWithResponse()) {
      return Integer.toString(grpc.getResponse().grpcStatusValue());
    }
    if (failure instanceof FailedExportException.HttpExportException http
        && http.failedWithResponse()) {
      return Integer.toString(http.getResponse().statusCode());
    }
    return result.isSuccess() ? "OK" : String.valueOf(failure);
  }

  private void sendLog(boolean grpc) {
    var exporter =
        grpc
            ? OtlpGrpcLogRecordExporter.builder().setEndpoint(gateway.grpcUrl()).build()
            : OtlpHttpLogRecordExporter.builder()
                .setEndpoint(gateway.httpUrl() + "/v1/logs")
                .build();
    try (SdkLoggerProvider loggers =
        SdkLoggerProvider.builder()
            .addLogRecordProcessor(SimpleLogRecordProcessor.create(exporter))
            .build()) {
      loggers.get("line").logRecordBuilder().setSeverity(Severity.WARN).setBody("hot").emit();
      loggers.forceFlush().join(1, TimeUnit.MINUTES);
    }
  }

  private void sendMetrics(boolean grpc) {
    var exporter =
        grpc
            ? OtlpGrpcMetricExporter.builder().setEndpoint(gateway.grpcUrl()).build()
            : OtlpHttpMetricExporter.builder()
                .setEndpoint(gateway.httpUrl() + "/v1/metrics")
                .build();
    try (SdkMeterProvider meters =
        SdkMeterProvider.builder()
            .registerMetricReader(PeriodicMetricReader.create(exporter))
            .registerView(
                InstrumentSelector.builder().setName("force").build(),
                View.builder()
                    .setAggregation(Aggregation.base2ExponentialBucketHistogram())
                    .build())
            .build()) {
      Meter meter = meters.get("line");
      meter.gaugeBuilder("level").build().set(1.5);
      meter.counterBuilder("parts").build().add(2);
      meter.histogramBuilder("wait").build().record(7);
      meter.histogramBuilder("force").build().record(9);
      meters.forceFlush().join(1, TimeUnit.MINUTES);
      await().atMost(TIMEOUT).until(() -> gateway.rows(Signal.METRICS).size() >= 4);
    }
  }
}

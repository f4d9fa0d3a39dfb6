package io.headwater.grpc.otlp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.schema.Column;
import io.headwater.core.shape.OtlpRecords;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.source.PathService;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.core.watch.Omission;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceResponse;
import io.opentelemetry.proto.logs.v1.LogRecord;
import io.opentelemetry.proto.logs.v1.LogsData;
import io.opentelemetry.proto.logs.v1.ResourceLogs;
import io.opentelemetry.proto.logs.v1.ScopeLogs;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What becomes of each value. The requests are JSON, which goes through opentelemetry-proto's
 * descriptors, so they also check the field numbers that the rows are read by.
 */
class OtlpRowsTest {
  private static final String TRACE = "5b8efff798038103d269b633813fc60c";
  private static final String SPAN = "eee19b7ec3c1b174";
  private static final String ONE = "[{'key':'k','value':{'intValue':'1'}}]";
  private static final String EXEMPLARS =
      "'exemplars':[{'timeUnixNano':9,'asDouble':0.5,'spanId':'%s','traceId':'%s','filteredAttributes':%s}]"
          .formatted(SPAN, TRACE, ONE);
  private static final String EXEMPLAR_ROWS =
      "'exemplars':[{'time_unix_nano':9,'value':0.5,'span_id':'%s','trace_id':'%s','filtered_attributes':{'k':1}}]"
          .formatted(SPAN, TRACE);

  private OtlpGateway gateway;

  @BeforeEach
  void open() throws IOException {
    gateway =
        new OtlpGateway(
            new MemoryFixture(),
            TestLimits.of(100_000, 2 * Sizes.MB, 16, Sizes.MB, 9, Duration.ofMinutes(1)),
            true);
  }

  @AfterEach
  void close() throws IOException {
    gateway.close();
  }

  @Test
  void aSpanFillsEveryColumn() throws Exception {
    send(
        Signal.TRACES,
        """
        {'resourceSpans':[{'schemaUrl':'r','unknown':{'a':[1]},'resource':{'droppedAttributesCount':1,
          'attributes':[{'key':'service.name','value':{'stringValue':'press'}}]},
         'scope_spans':[{'schemaUrl':'s','scope':{'name':'n','version':'v','attributes':%3$s,
           'droppedAttributesCount':2},
          'spans':[{'traceId':'%1$S','spanId':'%2$s','traceState':'a=b','parentSpanId':'','flags':257,
           'name':'stamp','kind':'SPAN_KIND_CLIENT','startTimeUnixNano':'1772608500123456789',
           'endTimeUnixNano':1772608501000000001,'attributes':%3$s,'droppedAttributesCount':3,
           'events':[{'timeUnixNano':'4','name':'e','attributes':%3$s,'droppedAttributesCount':5}],
           'droppedEventsCount':6,'links':[{'traceId':'%1$s','spanId':'%2$s','traceState':'c',
           'attributes':%3$s,'droppedAttributesCount':7,'flags':8}],'droppedLinksCount':9,
           'status':{'message':'jam','code':2}}]}]}]}
        """
            .formatted(TRACE, SPAN, ONE));

    ObjectNode row = onlyRow(Signal.TRACES);
    UUID id = UUID.fromString(row.remove("record_id").asText());
    assertThat(id.version()).isEqualTo(7);
    assertThat(id.getMostSignificantBits() >>> 16).isEqualTo(1772608500123L);
    assertThat(row)
        .isEqualTo(
            json(
                """
                {'time':1772608500123456,'date':'2026-03-04','service_name':'press','trace_id':'%1$s',
                 'span_id':'%2$s','trace_state':'a=b','parent_span_id':null,'flags':257,'name':'stamp',
                 'kind':'SPAN_KIND_CLIENT','start_time_unix_nano':1772608500123456789,
                 'end_time_unix_nano':1772608501000000001,'attributes':{'k':1},'dropped_attributes_count':3,
                 'events':[{'time_unix_nano':4,'name':'e','attributes':{'k':1},'dropped_attributes_count':5}],
                 'dropped_events_count':6,'links':[{'trace_id':'%1$s','span_id':'%2$s','trace_state':'c',
                 'attributes':{'k':1},'dropped_attributes_count':7,'flags':8}],'dropped_links_count':9,
                 'status':{'message':'jam','code':'STATUS_CODE_ERROR'},
                 'resource':{'attributes':{'service.name':'press'},'dropped_attributes_count':1},
                 'resource_schema_url':'r','instrumentation_scope':{'name':'n','version':'v',
                 'attributes':{'k':1},'dropped_attributes_count':2},'span_schema_url':'s'}
                """
                    .formatted(TRACE, SPAN)));
  }

  @Test
  void aLogRecordFillsEveryColumn() throws Exception {
    sendLogs(
        """
        {'eventName':'e','traceId':'%s','spanId':'%s','timeUnixNano':1000,'observedTimeUnixNano':2000,
         'severityNumber':99,'severityText':'odd','body':{'stringValue':'12'},'attributes':%s,
         'droppedAttributesCount':3,'flags':4294967295}
        """
            .formatted(TRACE, SPAN, ONE));

    JsonNode expected =
        json(
            """
            {'time':1,'date':'1970-01-01','service_name':null,'event_name':'e','trace_id':'%s','span_id':'%s',
             'time_unix_nano':1000,'observed_time_unix_nano':2000,'severity_number':'99','severity_text':'odd',
             'body':'12','attributes':{'k':1},'dropped_attributes_count':3,'flags':-1}
            """
                .formatted(TRACE, SPAN));
    assertThat(onlyRow(Signal.LOGS).properties()).containsAll(expected.properties());
  }

  static Stream<Arguments> points() {
    String both = ",'aggregation_temporality':'AGGREGATION_TEMPORALITY_DELTA'," + EXEMPLAR_ROWS;
    return Stream.of(
        Arguments.of("gauge", "'asDouble':'NaN'", "'value':null," + EXEMPLAR_ROWS),
        Arguments.of(
            "sum",
            "'asInt':'-9007199254740993'",
            "'value':-9007199254740993,'is_monotonic':true" + both),
        Arguments.of(
            "histogram",
            "'count':3,'sum':4.5,'bucketCounts':['1',2],'explicitBounds':[1.5,'Infinity'],'min':0,'max':6",
            "'count':3,'sum':4.5,'bucket_counts':[1,2],'explicit_bounds':[1.5,'Infinity'],'min':0.0,'max':6.0"
                + both),
        Arguments.of(
            "exponential_histogram",
            "'count':3,'sum':1,'scale':-2,'zeroCount':4,'positive':{'offset':-5,'bucketCounts':[6]},"
                + "'negative':{'offset':7},'min':-0.0,'max':8,'zeroThreshold':0.25",
            "'count':3,'sum':1.0,'scale':-2,'zero_count':4,'positive_bucket':{'offset':-5,'bucket_counts':[6]},"
                + "'negative_bucket':{'offset':7,'bucket_counts':[]},'min':-0.0,'max':8.0,'zero_threshold':0.25"
                + both),
        Arguments.of(
            "summary",
            "'count':3,'sum':4,'quantileValues':[{'quantile':0.5,'value':2}]",
            "'count':3,'sum':4.0,'quantile_values':[{'quantile':0.5,'value':2.0}]"));
  }

  @ParameterizedTest
  @MethodSource("points")
  void eachKindOfMetricFillsItsColumn(String kind, String point, String column) throws Exception {
    send(
        Signal.METRICS,
        """
        {'resourceMetrics':[{'scopeMetrics':[{'metrics':[{'name':'n','description':'d','unit':'u',
         'metadata':%1$s,'%2$s':{'aggregationTemporality':1,'isMonotonic':true,'dataPoints':[
         {'startTimeUnixNano':1,'timeUnixNano':2,'attributes':%1$s,'flags':1,%3$s,%4$s}]}}]}]}]}
        """
            .formatted(ONE, kind, EXEMPLARS, point));

    JsonNode expected =
        json(
            """
            {'start_time_unix_nano':1,'time_unix_nano':2,'name':'n','description':'d','unit':'u',
             'metric_type':'%1$s','%1$s':{'attributes':{'k':1},'flags':1,%2$s},'metadata':{'k':1}}
            """
                .formatted(kind, column));
    assertThat(onlyRow(Signal.METRICS).properties()).containsAll(expected.properties());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'doubleValue':'-Infinity'}|'-Infinity'",
        "{'bytesValue':'_-8'}|'/+8='",
        "{'intValue':'-9223372036854775808'}|-9223372036854775808",
        "{'intValue':1e3}|1000",
        "{}|null",
        "{'arrayValue':{'values':[{'boolValue':false},{'stringValue':'é😀'}]}}|[false,'é😀']",
        "{'kvlistValue':{'values':[{'key':'a'},{'key':'a','value':{'intValue':2}}]}}|{'a':2}"
      })
  void valuesKeepTheirTypes(String body, String expected) throws Exception {
    sendLogs("{'body':" + body + "}");
    assertThat(onlyRow(Signal.LOGS).get("body")).isEqualTo(json(expected));
  }

  static Stream<Arguments> rejected() {
    return Stream.of(
        Arguments.of("{'traceId':'abcd'}", "trace_id has 2 bytes instead of 16"),
        Arguments.of("{'body':{'string':'jam'}}", "unknown field 'string'"),
        Arguments.of("{'timeUnixNano':'18446744073709551615'}", "its column ends at"),
        Arguments.of("{'body':{'stringValue':'" + "x".repeat(99_900) + "'}}", "over the limit"),
        Arguments.of(
            "{'attributes':[" + "{},".repeat(AnyValueWriter.MAX_KEYS) + "{}]}", "attributes"),
        Arguments.of(
            "{'body':" + "{'arrayValue':{'values':[".repeat(16) + "]}}".repeat(16) + "}",
            "nests deeper"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("rejected")
  void aBadItemIsRejectedAndTheRestIsKept(String item, String reason) throws Exception {
    JsonNode reply = sendLogs("{}," + item + ",{}").get("partialSuccess");

    assertThat(reply.get("rejectedLogRecords").textValue()).isEqualTo("1");
    assertThat(reply.get("errorMessage").asText()).contains(reason);
    assertThat(gateway.rows(Signal.LOGS)).hasSize(2);
    assertThat(gateway.ingest().refusals().get(RefusalCounts.Outcome.REFUSED)).isEqualTo(1);
  }

  @Test
  void nothingIsAcknowledgedWithoutARowOrACount() throws Exception {
    String metric = "{'resourceMetrics':[{'scopeMetrics':[{'metrics':[%s]}]}]}";
    Map<String, String> requestsByField =
        Map.of(
            "instrumentationLibraryMetrics",
            "{'resourceMetrics':[{'instrumentationLibraryMetrics':[{}]}]}",
            "metric",
            "{'resourceMetrics':[{'scopeMetrics':[{'metric':[{}]}]}]}",
            "intGauge",
            metric.formatted("{'name':'n','intGauge':{}}"),
            "datapoints",
            metric.formatted("{'gauge':{'datapoints':[{'asInt':1}]}}"),
            "value",
            metric.formatted("{'gauge':{'dataPoints':[{'value':1}]}}"));
    for (Map.Entry<String, String> each : requestsByField.entrySet()) {
      assertThat(send(Signal.METRICS, each.getValue()).at("/partialSuccess/errorMessage").asText())
          .endsWith("unknown field '" + each.getKey() + "'");
    }
    assertThatThrownBy(() -> send(Signal.METRICS, "{'resourceLogs':[{}]}"))
        .hasMessageContainingAll("/v1/metrics", "'resourceLogs'");

    assertThat(send(Signal.METRICS, metric.formatted("{'name':'n'},{'sum':{}}"))).isEmpty();
    assertThat(send(Signal.METRICS, "{'resourceMetrics':[{'scopeMetrics':[{}]}]}")).isEmpty();
    assertThat(gateway.ingest().devices().omissions().total(Omission.EMPTY)).isEqualTo(3);
    assertThat(gateway.ingest().refusals().get(RefusalCounts.Outcome.REFUSED)).isEqualTo(5);
  }

  @Test
  void anAttributeThatALaterOneReplacesCountsAsDropped() throws Exception {
    String two = "{'key':'k','value':{'intValue':2}}";
    sendLogs("{'droppedAttributesCount':3,'attributes':[{'key':'k'}," + two + "," + two + "]}");

    assertThat(onlyRow(Signal.LOGS).properties())
        .containsAll(json("{'attributes':{'k':2},'dropped_attributes_count':4}").properties());
  }

  @Test
  void partialSuccessInProtobuf() throws Exception {
    ScopeLogs.Builder scope = ScopeLogs.newBuilder().addLogRecords(LogRecord.getDefaultInstance());
    scope.addLogRecordsBuilder().setTimeUnixNano(-1);
    byte[] request =
        LogsData.newBuilder()
            .addResourceLogs(ResourceLogs.newBuilder().addScopeLogs(scope))
            .build()
            .toByteArray();

    byte[] reply = send(Signal.LOGS, "application/x-protobuf", request, OtlpGateway.TABLES);

    assertThat(
            ExportLogsServiceResponse.parseFrom(reply).getPartialSuccess().getRejectedLogRecords())
        .isEqualTo(1);
    assertThat(onlyRow(Signal.LOGS).get("time").asLong())
        .as("the time of arrival")
        .isGreaterThan(1L << 50);
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        Arguments.of("{'traceId':'W47/95gDgQPSabYzgT/GDA=='}", "traceId must be hex digits"),
        Arguments.of("{'timeUnixNano':1e999999999}", "whole number"),
        Arguments.of("{'timeUnixNano':-1}", "whole number"),
        Arguments.of("{'body':{'doubleValue':1e400}}", "range of a double"),
        Arguments.of("{'severityNumber':'LOUD'}", "a known name"),
        Arguments.of("{'x':" + "[".repeat(100_000), "nests too deep"),
        Arguments.of("{", "not JSON"),
        Arguments.of("{},".repeat(10_000) + "{}", "send smaller batches"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("refused")
  void aBadRequestIsRefusedWhole(String items, String reason) {
    assertThatThrownBy(() -> sendLogs("{}," + items))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(reason);
  }

  @Test
  void aSignalWithNoTableNamesTheSetting() {
    assertThatThrownBy(
            () ->
                send(Signal.LOGS, "application/json", "{}".getBytes(UTF_8), OtlpGateway.NO_TABLES))
        .hasMessageContaining("otlp.logs");
  }

  @ParameterizedTest
  @CsvSource({"4000, 2000, true", "20000, 50, true", "20000, 200, false", "15000, 3000, false"})
  void aResourceMayRepeatWithinBounds(int resourceBytes, int records, boolean taken)
      throws Exception {
    String request =
        "{'resourceLogs':[{'schemaUrl':'%s','scopeLogs':[{'logRecords':[%s{}]}]}]}"
            .formatted("r".repeat(resourceBytes), "{},".repeat(records - 1));
    if (taken) {
      send(Signal.LOGS, request);
      assertThat(gateway.rows(Signal.LOGS))
          .hasSize(records)
          .allMatch(row -> row.get("resource_schema_url").asText().length() == resourceBytes);
    } else {
      assertThatThrownBy(() -> send(Signal.LOGS, request)).hasMessageContaining("smaller batches");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"time\":2}", "{\"a\":1},{\"b\":2}", "not json"})
  void aForgedHeaderMakesNoBrokenRow(String shared) {
    Intake intake = gateway.ingest().begin(new Sender(Protocol.KAFKA, "forger"));
    List<Header> headers = List.of(OtlpRecords.header(shared.getBytes(UTF_8)));
    intake.add(
        new Message(
            "t", OtlpGateway.TABLES.logs().name(), headers, "{\"time\":1}".getBytes(UTF_8)));
    intake.commit().join();

    assertThatThrownBy(() -> gateway.rows(Signal.LOGS)).isInstanceOf(UnfitException.class);
  }

  /** Also checks that it has the table's columns, in their order. */
  private ObjectNode onlyRow(Signal signal) throws Exception {
    List<JsonNode> rows = gateway.rows(signal);
    assertThat(rows).hasSize(1);
    assertThat(rows.get(0).fieldNames())
        .toIterable()
        .containsExactlyElementsOf(
            signal.layout.schema().columns().stream().map(Column::name).toList());
    return (ObjectNode) rows.get(0);
  }

  private JsonNode sendLogs(String records) throws Exception {
    return send(Signal.LOGS, "{'resourceLogs':[{'scopeLogs':[{'logRecords':[" + records + "]}]}]}");
  }

  private JsonNode send(Signal signal, String request) throws Exception {
    byte[] body = request.replace('\'', '"').getBytes(UTF_8);
    return OtlpGateway.JSON.readTree(
        send(signal, "Application/JSON; charset=utf-8", body, OtlpGateway.TABLES));
  }

  private byte[] send(Signal signal, String type, byte[] body, OtlpTables tables) throws Refusal {
    Intake intake = gateway.ingest().begin(new Sender(Protocol.HTTP, "test"));
    PathService.Reply reply =
        new OtlpHttpService(gateway.ingest(), tables)
            .add(new PathService.Request(signal.path, type, List.of(), body), intake);
    intake.commit().join();
    return reply.body();
  }

  private static JsonNode json(String text) throws IOException {
    return OtlpGateway.JSON.readTree(text.replace('\'', '"'));
  }
}

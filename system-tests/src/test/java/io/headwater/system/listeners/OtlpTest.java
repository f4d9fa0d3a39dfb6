package io.headwater.system.listeners;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Telemetry through the packaged gateway, into each kind of table. */
class OtlpTest {
  private static final String ATTRIBUTES = "[{'key':'line','value':{'intValue':'7'}}]";
  private static final String GROUP =
      "'resource':{'attributes':[{'key':'service.name','value':{'stringValue':'press'}}]}";
  private static final String POINT =
      """
      {'dataPoints':[{'timeUnixNano':'1772608500123456789','asInt':3,'attributes':%1$s,'count':1,
       'bucketCounts':[1],'explicitBounds':[2],'positive':{'bucketCounts':[1]},
       'quantileValues':[{}],'exemplars':[{'asDouble':'NaN','filteredAttributes':%1$s}]}]}
      """
          .formatted(ATTRIBUTES);

  @TempDir Path directory;

  @ParameterizedTest(name = "hidden: {0}")
  @ValueSource(booleans = {false, true})
  void rowsFitTheTablesThatDdlPrints(boolean hidden) throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start();
        GatewayProcess gateway = new GatewayProcess(directory, GatewayProcess.zerobus(standIn))) {
      String ddl = gateway.cli("table", "ddl", "otel-spans", "otel-logs", "otel-metrics").ok();
      Pattern.compile("(?s)CREATE TABLE (\\S+) \\((.*?)\n\\)")
          .matcher(ddl)
          .results()
          .forEach(table -> standIn.table(table.group(1), table.group(2)));
      if (hidden) {
        standIn.hideSchemas();
      }

      sendAll(gateway.with(GatewayProcess.SHORT_LIVED).start());

      assertThat(gateway.status().findValues("schema_advice")).as("record_id serves").isEmpty();
      assertThat(standIn.rows("main.iot.otel_spans")).hasSize(1);
      assertThat(standIn.rows("main.iot.otel_metrics")).hasSize(5);
      JsonNode log = Json.MAPPER.readTree(standIn.rows("main.iot.otel_logs").get(0).json());
      assertThat(log.get("body").textValue()).as("a string in a VARIANT").isEqualTo("\"12\"");
      assertThat(log.get("time").asLong()).as("a device with no clock").isEqualTo(1_772_608_500L);
      assertThat(log.get("date").numberValue()).isEqualTo(0);
      assertThat(log.at("/resource/attributes").textValue())
          .isEqualTo("{\"service.name\":\"press\"}");
    }
  }

  @Test
  void rowsGetTypedColumnsInDuckDb() throws IOException {
    try (GatewayProcess gateway = new GatewayProcess(directory, GatewayProcess.LOCAL)) {
      sendAll(gateway.with(GatewayProcess.SHORT_LIVED).start());

      String query =
          "SELECT typeof(time), time, date, service_name, gauge.value, gauge.attributes.line"
              + " FROM main.iot.otel_metrics WHERE metric_type = 'gauge'";
      assertThat(gateway.cli("sql", query).ok())
          .containsPattern("TIMESTAMP +2026-03-04T07:15:00.123456Z? +2026-03-04 +press +3 +7");
    }
  }

  private static void sendAll(GatewayProcess gateway) {
    send(
        gateway,
        "traces",
        "spans",
        "{'resourceSpans':[{%s,'scopeSpans':[{'spans':[{'events':[{}],'links':[{}]}]}]}]}"
            .formatted(GROUP));
    send(
        gateway,
        "logs",
        "logs",
        """
        {'resourceLogs':[{%s,'scopeLogs':[{'logRecords':[
         {'timeUnixNano':1772608500000,'body':{'stringValue':'12'}}]}]}]}
        """
            .formatted(GROUP));
    String metrics =
        Stream.of("gauge", "sum", "histogram", "exponentialHistogram", "summary")
            .map(kind -> "{'" + kind + "':" + POINT + "}")
            .collect(Collectors.joining(","));
    send(
        gateway,
        "metrics",
        "metrics",
        "{'resourceMetrics':[{%s,'scopeMetrics':[{'metrics':[%s]}]}]}".formatted(GROUP, metrics));
    gateway.awaitDrained();
    assertThat(gateway.count("delivered")).isEqualTo(7);
  }

  private static void send(GatewayProcess gateway, String signal, String table, String request) {
    HttpResponse<String> response =
        GatewayProcess.send(
                HttpRequest.newBuilder(URI.create(gateway.url("/v1/" + signal)))
                    .header("Content-Type", "application/json")
                    .header("x-databricks-zerobus-table-name", "main.iot.otel_" + table)
                    .POST(HttpRequest.BodyPublishers.ofString(request.replace('\'', '"'))))
            .join();
    assertThat(response.statusCode() + " " + response.body()).isEqualTo("200 {}");
  }
}
